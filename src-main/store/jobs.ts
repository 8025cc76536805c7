/** The window's jobs, kept over a restart. A result is a stored format: changing its shape needs a migration. */
import { hasEnded, type Job } from '#shared/api/jobs'
import { asBytes, intactRows } from './intact'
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
  const sql = `SELECT pid, ${asBytes('job')}, ${asBytes('input')} FROM jobs ORDER BY id`
  return intactRows<StoredJob & { pid: number }>(store, sql).filter(
    ({ pid, job }) => hasEnded(job) || !isAnotherProcess(pid),
  )
}
