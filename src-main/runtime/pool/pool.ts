/**
 * Runs tasks in worker processes. onnxruntime blocks its thread and can crash, so a task is stopped by
 * killing its worker, and a crash fails that task alone.
 */
import { availableParallelism } from 'node:os'
import { UserError } from '#shared/errors'
import type { TaskInput, TaskName, TaskOptions, TaskOutput, TaskRunner } from '../tasks/index'
import { forkWorker, type WorkerProcess } from './launch'
import type { Reply, TaskMessage } from './messages'

interface Ticket extends TaskOptions {
  message: TaskMessage
  resolve(output: unknown): void
  reject(error: unknown): void
}

interface Worker {
  process: WorkerProcess
  ticket?: Ticket
  affinity?: string
  idleTimer?: NodeJS.Timeout
}

/** Urgent tasks that may run at once, beside those that hold the cores. */
const urgentLanes = 2
const idleLifeMs = 120_000

export class Pool implements TaskRunner {
  private readonly workers = new Set<Worker>()
  private readonly waiting = { urgent: new Set<Ticket>(), ordinary: new Set<Ticket>() }
  private closed = false

  constructor(
    private readonly launch: () => WorkerProcess = forkWorker,
    readonly size = availableParallelism(),
  ) {}

  async run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    options: TaskOptions = {},
  ): Promise<TaskOutput<Name>> {
    const { signal } = options
    signal?.throwIfAborted()
    if (this.closed) throw new Error('The pool is closed.')
    const message = { name, input, threads: Math.min(this.size, options.threads ?? 1) }
    let stop!: () => void
    try {
      return (await new Promise((resolve, reject) => {
        const ticket = { ...options, message, resolve, reject }
        stop = () => this.cancel(ticket, signal?.reason)
        signal?.addEventListener('abort', stop)
        this.queueOf(ticket).add(ticket)
        this.dispatch()
      })) as TaskOutput<Name>
    } finally {
      signal?.removeEventListener('abort', stop)
    }
  }

  /** Starts workers ahead of need, to overlap their start-up with other work. */
  warm(count = 1): void {
    while (!this.closed && this.workers.size < Math.min(count, this.size)) this.start()
  }

  close(): void {
    this.closed = true
    const reason = new Error('The pool is closed.')
    for (const ticket of [...this.waiting.urgent, ...this.waiting.ordinary]) this.cancel(ticket, reason)
    for (const worker of this.workers) this.end(worker, reason)
  }

  private queueOf(ticket: Ticket): Set<Ticket> {
    return ticket.urgent ? this.waiting.urgent : this.waiting.ordinary
  }

  private dispatch(): void {
    for (const queue of Object.values(this.waiting))
      for (let ticket = this.nextOf(queue); ticket && this.hasRoomFor(ticket); ticket = this.nextOf(queue)) {
        queue.delete(ticket)
        this.assign(ticket)
      }
  }

  /** The oldest, unless one soon after it suits an idle worker. */
  private nextOf(queue: Set<Ticket>): Ticket | undefined {
    const suited = new Set([...this.workers].map(({ ticket, affinity }) => !ticket && affinity))
    const front: Ticket[] = []
    for (const ticket of queue) {
      // One signal stops many tasks, one listener after another: start none of those.
      if (ticket.signal?.aborted) break
      if (front.push(ticket) > 2 * this.size) break
    }
    return this.closed
      ? undefined
      : (front.find(({ affinity }) => affinity && suited.has(affinity)) ?? front[0])
  }

  private hasRoomFor({ urgent, message }: Ticket): boolean {
    const running = [...this.workers].flatMap(({ ticket }) =>
      ticket && !ticket.urgent === !urgent ? [ticket] : [],
    )
    if (urgent) return running.length < urgentLanes
    return running.reduce((cores, ticket) => cores + ticket.message.threads, message.threads) <= this.size
  }

  private assign(ticket: Ticket): void {
    const idle = [...this.workers].filter((worker) => !worker.ticket)
    const worker = idle.find(({ affinity }) => affinity === ticket.affinity) ?? idle[0] ?? this.start()
    clearTimeout(worker.idleTimer)
    worker.ticket = ticket
    worker.affinity = ticket.affinity ?? worker.affinity
    worker.process.hold?.(true)
    worker.process.send(ticket.message)
  }

  private start(): Worker {
    const worker: Worker = { process: this.launch() }
    this.workers.add(worker)
    worker.process.onMessage((reply) => this.receive(worker, reply as Reply))
    worker.process.onExit(() =>
      this.end(
        worker,
        new UserError('The compute process ended unexpectedly: it was killed, or ran out of memory.'),
      ),
    )
    worker.process.hold?.(false)
    return worker
  }

  private receive(worker: Worker, reply: Reply): void {
    const { ticket } = worker
    if (!ticket) return
    if (reply.type === 'progress') return ticket.onProgress?.(reply.progress)
    if (reply.type === 'done') ticket.resolve(reply.output)
    else if (reply.isUserError) ticket.reject(new UserError(reply.message))
    else ticket.reject(Object.assign(new Error(reply.message), { stack: reply.stack }))
    worker.ticket = undefined
    worker.process.hold?.(false)
    // Idle workers give their memory back, but one stays so that an edit is rescored at once.
    worker.idleTimer = setTimeout(() => this.workers.size > 1 && this.end(worker), idleLifeMs).unref()
    this.dispatch()
  }

  private cancel(ticket: Ticket, reason: unknown): void {
    if (this.queueOf(ticket).delete(ticket)) {
      ticket.reject(reason)
      this.dispatch()
    }
    for (const worker of this.workers) if (worker.ticket === ticket) this.end(worker, reason)
  }

  private end(worker: Worker, reason?: unknown): void {
    if (!this.workers.delete(worker)) return
    clearTimeout(worker.idleTimer)
    worker.process.kill()
    worker.ticket?.reject(reason)
    worker.ticket = undefined
    this.dispatch()
  }
}
