/** The window's jobs, kept over a restart. A result is a stored format: changing its shape needs a migration. */
import { hasEnded, type Job } from '#shared/api/jobs'
import { isAnotherProcess } from './processes'
import type { Store } from './store'

export interface StoredJob {
  job: Job
  /** What its method was called with. */
  input: object
}

export function saveJob(store: Store, { job, input }: StoredJob): void {
  store.quickTransaction(() =>
    store.run('REPLACE INTO jobs (id, pid, job, input) VALUES (:id, :pid, :job, :input)', {
      id: job.id,
      pid: process.pid,
      job: JSON.stringify(job),
      input: JSON.stringify(input),
    }),
  )
}

export function deleteJob(store: Store, id: number): void {
  store.quickTransaction(() => store.run('DELETE FROM jobs WHERE id = :id', { id }))
}

/** Oldest first, without those that another engine is working on. */
export function loadJobs(store: Store): StoredJob[] {
  return store
    .all<{ pid: number; job: string; input: string }>(
      'SELECT pid, job, input FROM jobs WHERE json_valid(job) AND json_valid(input) ORDER BY id',
    )
    .map(({ pid, job, input }) => ({ pid, job: JSON.parse(job) as Job, input: JSON.parse(input) as object }))
    .filter(({ pid, job }) => hasEnded(job) || !isAnotherProcess(pid))
}
