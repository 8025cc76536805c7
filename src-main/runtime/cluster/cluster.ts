/**
 * Sends tasks to the workers of a BullMQ queue. The queue is only a messenger: this process knows what it
 * is waiting for, and sends a job again if the server has lost it.
 */
import { setImmediate, setTimeout as delay } from 'node:timers/promises'
import { Queue, QueueEvents } from 'bullmq'
import { UserError } from '#shared/errors'
import type { TaskInput, TaskName, TaskOptions, TaskOutput, TaskRunner } from '../tasks/index'
import { connect, type Connection } from './connection'
import { decodeResult, encodeJob, isShared, queueName } from './protocol'
import { listWorkers } from './roster'

interface Waiter {
  resolve(result: string): void
  reject(error: unknown): void
}

interface Sent {
  name: TaskName
  data: string
  waiters: Set<Waiter>
}

const checkEveryMs = 2_000
const patienceMs = 120_000
/** A result outlives a killed sender for this long, and a resumed bake picks it up. */
const kept = { age: 600 }
/** Events carry the results, so few are kept. The regular check finds any that are missed. */
const keptEvents = 300

export class Cluster implements TaskRunner {
  /** The cores of the workers now present. */
  cores = 0
  private readonly sent = new Map<string, Sent>()
  private readonly queue: Queue<string, string>
  private readonly events: QueueEvents
  private readonly timer = setInterval(() => this.tick(), checkEveryMs)
  private answeredAt = Date.now()
  private isChecking = false

  private constructor(
    private readonly connection: Connection,
    private readonly local: TaskRunner,
    private readonly onWait: (reason: string) => void,
  ) {
    this.queue = new Queue(queueName, {
      connection: connection.redis,
      streams: { events: { maxLen: keptEvents } },
    })
    this.events = new QueueEvents(queueName, { connection: connection.redis })
    // A lost connection is reported by `tick`.
    this.queue.on('error', () => {})
    this.events.on('error', () => {})
    this.events.on('completed', ({ jobId, returnvalue }) =>
      this.settle(jobId, (waiter) => waiter.resolve(returnvalue)),
    )
    this.events.on('failed', ({ jobId, failedReason }) => this.fail(jobId, failedReason))
  }

  /** What cannot be shared goes to `local`. `onWait` is told why nothing is moving. */
  static async connect(url: string, local: TaskRunner, onWait: (reason: string) => void): Promise<Cluster> {
    const cluster = new Cluster(await connect(url), local, onWait)
    await Promise.all([cluster.events.waitUntilReady(), cluster.check()])
    return cluster
  }

  get size(): number {
    return Math.max(1, this.cores)
  }

  async run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    options: TaskOptions = {},
  ): Promise<TaskOutput<Name>> {
    if (!isShared(name, input)) return this.local.run(name, input, options)
    const { signal } = options
    signal?.throwIfAborted()
    const { id, data } = encodeJob(name, input)
    const job = this.sent.get(id) ?? { name, data, waiters: new Set() }
    this.sent.set(id, job)
    let stop!: () => void
    try {
      const result = await new Promise<string>((resolve, reject) => {
        const waiter = { resolve, reject }
        stop = () => {
          reject(signal!.reason)
          if (job.waiters.delete(waiter) && job.waiters.size === 0) this.forget(id)
        }
        signal?.addEventListener('abort', stop)
        job.waiters.add(waiter)
        this.send(id, job).catch(reject)
      })
      return decodeResult(result)
    } finally {
      signal?.removeEventListener('abort', stop)
    }
  }

  async close(): Promise<void> {
    clearInterval(this.timer)
    for (const id of this.sent.keys())
      this.settle(id, (waiter) => waiter.reject(new Error('The cluster is closed.')))
    const { redis } = this.connection
    // The round trip lets the removal of unwanted jobs reach the server first.
    if (redis.status === 'ready')
      await Promise.race([setImmediate().then(() => redis.ping()), delay(1_000, null, { ref: false })])
    void this.events.close().catch(() => {})
    void this.queue.close().catch(() => {})
    redis.disconnect()
  }

  private async send(id: string, { name, data }: Sent): Promise<void> {
    await this.queue.add(name, data, { jobId: id, attempts: 3, removeOnComplete: kept, removeOnFail: kept })
  }

  private settle(id: string, tell: (waiter: Waiter) => void): void {
    const job = this.sent.get(id)
    if (!job) return
    job.waiters.forEach(tell)
    job.waiters.clear()
    this.forget(id)
  }

  private fail(id: string, reason: string): void {
    this.settle(id, (waiter) => waiter.reject(new UserError(`A worker failed: ${reason}`)))
  }

  /** A job that cannot be removed now, being active or out of reach, is cleared away as later jobs end. */
  private forget(id: string): void {
    this.sent.delete(id)
    this.queue.remove(id).catch(() => {})
  }

  private tick(): void {
    const { address } = this.connection
    const silenceMs = Date.now() - this.answeredAt
    if (silenceMs > patienceMs) {
      const error = new UserError(
        `The queue server at ${address} has not answered for ${patienceMs / 1000} s. Finished work is stored: run the same command to resume.`,
      )
      for (const id of this.sent.keys()) this.settle(id, (waiter) => waiter.reject(error))
    } else if (silenceMs > 3 * checkEveryMs) this.onWait(`Waiting for the queue server at ${address}`)
    else if (this.cores === 0) this.onWait(`Waiting for a worker on ${address}, of this same version`)
    // A check that fails leaves `answeredAt` as it was.
    if (!this.isChecking) this.check().catch(() => {})
  }

  private async check(): Promise<void> {
    this.isChecking = true
    try {
      this.cores = (await listWorkers(this.connection.redis)).reduce((total, { cores }) => total + cores, 0)
      await Promise.all([...this.sent].map(([id, job]) => this.checkJob(id, job)))
      // A server that has restarted has forgotten the limit.
      await this.queue.trimEvents(keptEvents)
      this.answeredAt = Date.now()
    } finally {
      this.isChecking = false
    }
  }

  private async checkJob(id: string, sent: Sent): Promise<void> {
    const state = await this.queue.getJobState(id)
    const job = state === 'completed' || state === 'failed' ? await this.queue.getJob(id) : undefined
    if (this.sent.get(id) !== sent) return
    if (state === 'unknown') await this.send(id, sent)
    else if (job && state === 'failed') this.fail(id, job.failedReason)
    else if (job) this.settle(id, (waiter) => waiter.resolve(job.returnvalue))
  }
}
