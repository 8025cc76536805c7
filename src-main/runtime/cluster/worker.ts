/** A cluster worker. It hands each job to this machine's pool, so its own loop stays free to renew the job's lock. */
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { hostname } from 'node:os'
import { setTimeout as delay } from 'node:timers/promises'
import { WaitingError, Worker, type Job } from 'bullmq'
import type { ClusterWorker } from '#shared/api/truth'
import { mlpKey } from '#shared/contest/seeds'
import type { TaskInput, TaskRunner } from '../tasks/index'
import { connect } from './connection'
import { decodeJob, encodeResult, queueName } from './protocol'
import { signIn, signInEveryMs, signOut } from './roster'

/** A killed worker's jobs go to another within about ten seconds. */
const locking = { lockDuration: 6_000, stalledInterval: 2_000, maxStalledCount: 10 }
const rateWindowMs = 20_000

export interface WorkerOptions {
  signal: AbortSignal
  /** How many forward passes a task makes, for the worker's rate. */
  forwardsIn(name: string, input: unknown): number
  onStatus(worker: ClusterWorker, isConnected: boolean): void
}

/** Works until `signal` stops it. The jobs that it then has go back to the queue. */
export async function work(
  url: string,
  pool: TaskRunner,
  { signal, forwardsIn, onStatus }: WorkerOptions,
): Promise<ClusterWorker> {
  const { redis } = await connect(url)
  const id = randomUUID()
  const status: ClusterWorker = {
    name: `${hostname()}:${process.pid}`,
    cores: pool.size,
    busy: 0,
    tasksDone: 0,
    forwardsPerSecond: 0,
  }
  let recent: { from: number; to: number; forwards: number }[] = []

  async function perform(job: Job<unknown>, token?: string): Promise<string> {
    const { name, input } = decodeJob(job.name, job.data)
    const from = performance.now()
    status.busy++
    try {
      // The pool's worker checks the input against the task's own schema.
      const output = await pool.run(name, input as TaskInput<typeof name>, {
        signal,
        affinity: mlpKey(input.mlp),
      })
      status.tasksDone++
      recent.push({ from, to: performance.now(), forwards: forwardsIn(name, input) })
      return encodeResult(output)
    } catch (error) {
      if (!signal.aborted) throw error
      // Failing it would use up one of its attempts.
      await job.moveToWait(token)
      throw new WaitingError()
    } finally {
      status.busy--
    }
  }

  function beat(): void {
    const now = performance.now()
    recent = recent.filter(({ to }) => now - to < rateWindowMs)
    const forwards = recent.reduce((total, task) => total + task.forwards, 0)
    status.forwardsPerSecond = forwards && (1000 * forwards) / (now - recent[0].from)
    const isConnected = redis.status === 'ready'
    if (isConnected) signIn(redis, id, status).catch(() => {})
    onStatus(status, isConnected)
  }

  const worker = new Worker(queueName, perform, {
    connection: redis,
    concurrency: pool.size,
    runRetryDelay: 500,
    ...locking,
  })
  // It reconnects by itself, and `beat` says when it is cut off.
  worker.on('error', () => {})
  const timer = setInterval(beat, signInEveryMs)
  beat()
  if (!signal.aborted) await once(signal, 'abort')
  clearInterval(timer)
  if (redis.status === 'ready')
    await Promise.race([
      Promise.all([worker.close(), signOut(redis, id)]),
      delay(3_000, null, { ref: false }),
    ])
  void worker.close(true).catch(() => {})
  redis.disconnect()
  return status
}
