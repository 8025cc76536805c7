/** The queue of long work. Jobs run one at a time, each spreading its tasks over every core. */
import { setMaxListeners } from 'node:events'
import type { Progress } from '#shared/api/job'
import { hasEnded, type Job, type JobKind, type JobOf, type JobResults } from '#shared/api/jobs'
import { messageOf, UserError } from '#shared/errors'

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
  work(watcher: Watcher<JobResults[Kind]>): Promise<JobResults[Kind]>
  controller: AbortController
  /** Why it failed, with its stack. */
  failure?: unknown
}

const announceEveryMs = 80
const limits = { queued: 1_000, ended: 50 }

export class Jobs {
  private readonly entries = new Map<number, Entry>()
  /** So that an engine which starts again reuses no id that a page still holds. */
  private lastId = Date.now()
  private busy = false

  /** `showsPartial` is off where nobody looks at a result before its job ends. */
  constructor(
    private readonly announce: (job: Job) => void,
    private readonly showsPartial = true,
  ) {}

  start<Kind extends JobKind>(kind: Kind, title: string, work: Work<Kind>): JobOf<Kind> {
    if (this.list().filter((job) => !hasEnded(job)).length >= limits.queued)
      throw new UserError(`The queue holds at most ${limits.queued} jobs.`)
    const progress = { fraction: 0, label: 'Queued' }
    const job: JobOf<Kind> = {
      id: ++this.lastId,
      kind,
      title,
      state: 'queued',
      progress,
      result: null,
      error: null,
    }
    const controller = new AbortController()
    setMaxListeners(0, controller.signal)
    this.entries.set(job.id, { job, work, controller } as Entry)
    this.update(job, {})
    // Later, so that the caller learns the id before any event says that the job has moved on.
    setImmediate(() => void this.runNext())
    return { ...job }
  }

  list(): Job[] {
    return [...this.entries.values()].map(({ job }) => ({ ...job }) as Job)
  }

  stop(id: number): void {
    const { job, controller } = this.entry(id)
    if (hasEnded(job)) return
    controller.abort()
    this.update(job, { state: 'stopped' })
  }

  failureOf(id: number): unknown {
    return this.entry(id).failure
  }

  stopAll(): void {
    for (const id of this.entries.keys()) this.stop(id)
  }

  retry(id: number): Job {
    const { job, work } = this.entry(id)
    if (!hasEnded(job)) throw new UserError(`Job ${id} has not ended.`)
    this.entries.delete(id)
    return this.start(job.kind, job.title, work) as Job
  }

  clearEnded(keep = 0): void {
    for (const { id } of this.list().filter(hasEnded).reverse().slice(keep)) this.entries.delete(id)
  }

  private entry(id: number): Entry {
    const entry = this.entries.get(id)
    if (!entry) throw new UserError(`There is no job ${id}.`)
    return entry
  }

  private update<Kind extends JobKind>(job: JobOf<Kind>, change: Partial<JobOf<Kind>>): void {
    if (!hasEnded(job)) this.announce({ ...Object.assign(job, change) } as Job)
  }

  private async runNext(): Promise<void> {
    const entry = [...this.entries.values()].find(({ job }) => job.state === 'queued')
    if (this.busy || !entry) return
    this.busy = true
    await this.perform(entry)
    this.busy = false
    this.clearEnded(limits.ended)
    void this.runNext()
  }

  private async perform(entry: Entry): Promise<void> {
    const { job, work, controller } = entry
    let latest: { progress?: Progress; result?: () => JobResults[JobKind] } | undefined
    let quietUntil = 0
    const timer = setInterval(() => {
      const startedAt = performance.now()
      if (!latest || startedAt < quietUntil) return
      this.update(job, { progress: latest.progress ?? job.progress, result: latest.result?.() ?? job.result })
      latest = undefined
      // A result over thousands of MLPs is slow to send and to draw, so it is sent less often.
      quietUntil = startedAt + Math.min(2000, 20 * (performance.now() - startedAt))
    }, announceEveryMs)
    this.update(job, { state: 'running', progress: { fraction: 0, label: 'Starting' } })
    try {
      const result = await work({
        signal: controller.signal,
        progress: (progress) => (latest = { ...latest, progress }),
        partial: this.showsPartial ? (make) => (latest = { ...latest, result: make }) : undefined,
      })
      this.update(job, { state: 'done', result, progress: { fraction: 1, label: 'Done' } })
    } catch (error) {
      entry.failure = error
      this.update(job, { state: 'failed', error: messageOf(error) })
    } finally {
      clearInterval(timer)
      // After a failure, the job's other tasks are still running.
      controller.abort()
    }
  }
}
