/** The queue of long work. Jobs run one at a time, each spreading its tasks over every core. */
import { setMaxListeners } from 'node:events'
import type { Progress } from '#shared/api/job'
import { hasEnded, type Job, type JobKind, type JobOf, type JobResults } from '#shared/api/jobs'
import { messageOf, UserError } from '#shared/errors'
import { deleteJob, loadJobs, saveJob } from '../store/jobs'
import type { Store } from '../store/store'

/** What long work is handed, by a job or by a command. */
export interface Watcher<Result = never> {
  signal: AbortSignal
  progress(progress: Progress): void
  /** Shows what there is so far. `make` is called only when somebody is about to look. */
  partial?(make: () => Result): void
}

/** For work that is too quick to follow or to stop. */
export const unwatched: Watcher = { signal: new AbortController().signal, progress: () => {} }
setMaxListeners(0, unwatched.signal)

type Work<Kind extends JobKind> = (watcher: Watcher<JobResults[Kind]>) => Promise<JobResults[Kind]>

interface Entry<Kind extends JobKind = JobKind> {
  job: JobOf<Kind>
  /** What its method was called with, less the queue server. */
  input: object
  /** A job of an earlier engine has none. */
  work?(watcher: Watcher<JobResults[Kind]>): Promise<JobResults[Kind]>
  controller?: AbortController
  /** Why it failed, with its stack. */
  failure?: unknown
  storedAt?: number
}

export interface JobOptions {
  announce(job: Job): void
  /** Calls a `start…` method. */
  call(method: string, input: object): Promise<Job>
  /** A window's engine has one: its jobs are kept there, and it shows their results as they grow. */
  store?: Store
}

const announceEveryMs = 80
const storeEveryMs = 5_000
const limits = { queued: 1_000, endedOfOneKind: 20 }

export class Jobs {
  private loaded?: Map<number, Entry>
  private lastId = 0
  private busy = false

  constructor(private readonly options: JobOptions) {}

  /** For handlers. The engine then tells `attribute` of the call that they answered. */
  start<Kind extends JobKind>(kind: Kind, title: string, work: Work<Kind>): JobOf<Kind> {
    if (this.list().filter((job) => !hasEnded(job)).length >= limits.queued)
      throw new UserError(`The queue holds at most ${limits.queued} jobs.`)
    // The time, so that engines which share a store share no id.
    const id = (this.lastId = Math.max(this.lastId + 1, Date.now()))
    const job: JobOf<Kind> = {
      ...{ id, kind, title, method: '', owner: null, createdAt: new Date().toISOString() },
      state: 'queued',
      progress: { fraction: 0, label: 'Queued' },
      result: null,
      error: null,
      retryOf: null,
      isCleared: false,
    }
    const controller = new AbortController()
    setMaxListeners(0, controller.signal)
    this.entries.set(id, { job, input: {}, work, controller } as Entry)
    // Later, so that the caller learns the id before any event says that the job has moved on.
    setImmediate(() => void this.runNext())
    return { ...job }
  }

  /** Records the call that started a job, which is all that trying it again takes. */
  attribute(id: number, method: string, { queue, ...input }: Record<string, unknown>): Job {
    const entry = Object.assign(this.entry(id), { input })
    this.change(entry, { method, owner: typeof input.owner === 'string' ? input.owner : null })
    return { ...entry.job } as Job
  }

  list(): Job[] {
    return [...this.entries.values()].map(({ job }) => ({ ...job }) as Job)
  }

  stop(id: number): void {
    this.end(this.entry(id), { state: 'stopped' })
  }

  failureOf(id: number): unknown {
    return this.entry(id).failure
  }

  /** Ends every job that has not ended. */
  close(): void {
    for (const entry of this.loaded?.values() ?? [])
      this.fail(entry, new UserError('Whetstone was closed before it had finished.'))
  }

  async retry(id: number, queue?: string): Promise<Job> {
    const entry = this.entry(id)
    const { state, isCleared, method, title } = entry.job
    if (isCleared || (state !== 'failed' && state !== 'stopped'))
      throw new UserError(`${title} is not waiting to be tried again.`)
    // First, so that a second call is refused.
    this.change(entry, { isCleared: true })
    try {
      const again = this.entry((await this.options.call(method, { ...entry.input, queue })).id)
      this.change(again, { retryOf: id })
      return { ...again.job } as Job
    } catch (error) {
      this.change(entry, { isCleared: false })
      throw error
    }
  }

  clearEnded(): void {
    for (const entry of this.entries.values())
      if (hasEnded(entry.job) && !entry.job.isCleared) this.change(entry, { isCleared: true })
  }

  private get entries(): Map<number, Entry> {
    if (this.loaded) return this.loaded
    const { store } = this.options
    const stored = store ? loadJobs(store) : []
    for (const { job } of stored)
      if (!hasEnded(job)) Object.assign(job, { state: 'failed', error: 'The engine ended unexpectedly.' })
    this.lastId = stored.at(-1)?.job.id ?? 0
    return (this.loaded = new Map(stored.map((entry) => [entry.job.id, entry])))
  }

  private entry(id: number): Entry {
    const entry = this.entries.get(id)
    if (!entry) throw new UserError(`There is no job ${id}.`)
    return entry
  }

  private change(entry: Entry, change: Partial<Entry['job']>): void {
    const job = { ...Object.assign(entry.job, change) } as Job
    const isProgress = job.state === 'running' && Date.now() < (entry.storedAt ?? 0) + storeEveryMs
    if (!isProgress) {
      entry.storedAt = Date.now()
      this.write((store) => saveJob(store, { job, input: entry.input }))
    }
    this.options.announce(job)
  }

  private write(work: (store: Store) => void): void {
    const { store } = this.options
    store?.ifPossible(() => work(store))
  }

  private end(entry: Entry, change: Partial<Entry['job']>): void {
    if (hasEnded(entry.job)) return
    // After a failure too, since the job's other tasks are still running.
    entry.controller?.abort()
    this.change(entry, change)
    const alike = this.list().filter((job) => job.kind === entry.job.kind && hasEnded(job))
    for (const { id } of alike.filter(({ id }) => id !== entry.job.id).slice(0, 1 - limits.endedOfOneKind)) {
      this.entries.delete(id)
      this.write((store) => deleteJob(store, id))
    }
  }

  private fail(entry: Entry, error: unknown): void {
    entry.failure ??= error
    this.end(entry, { state: 'failed', error: messageOf(error) })
  }

  private async runNext(): Promise<void> {
    const entry = [...this.entries.values()].find(({ job }) => job.state === 'queued')
    if (this.busy || !entry) return
    this.busy = true
    await this.perform(entry)
    this.busy = false
    void this.runNext()
  }

  private async perform(entry: Entry): Promise<void> {
    const { job, work, controller } = entry
    let latest: { progress?: Progress; result?: () => JobResults[JobKind] } | undefined
    let quietUntil = 0
    const timer = setInterval(() => {
      const startedAt = performance.now()
      if (!latest || startedAt < quietUntil || hasEnded(job)) return
      this.change(entry, {
        progress: latest.progress ?? job.progress,
        result: latest.result?.() ?? job.result,
      })
      latest = undefined
      // A result over thousands of MLPs is slow to send and to draw, so it is sent less often.
      quietUntil = startedAt + Math.min(2000, 20 * (performance.now() - startedAt))
    }, announceEveryMs)
    this.change(entry, { state: 'running', progress: { fraction: 0, label: 'Starting' } })
    try {
      const result = await work!({
        signal: controller!.signal,
        progress: (progress) => (latest = { ...latest, progress }),
        partial: this.options.store ? (make) => (latest = { ...latest, result: make }) : undefined,
      })
      this.end(entry, { state: 'done', result, progress: { fraction: 1, label: 'Done' } })
    } catch (error) {
      this.fail(entry, error)
    } finally {
      clearInterval(timer)
    }
  }
}
