/** The queue of jobs. Each kind of job, with its result, is declared by the method that starts it. */
import { z } from 'zod'
import type { Started } from './job'
import { idSchema, noInput, queueField, returning } from './method'
import type { TopicMethods } from './topics'

export type Job = Extract<TopicMethods[keyof TopicMethods]['result'], Started<string, unknown>>
export type JobKind = Job['kind']
export type JobResults = { [Each in Job as Each['kind']]: NonNullable<Each['result']> }
export type JobOf<Kind extends JobKind> = Started<Kind, JobResults[Kind]>

export function hasEnded(job: Pick<Job, 'state'>): boolean {
  return job.state !== 'queued' && job.state !== 'running'
}

const job = z.object({ id: idSchema })

export const jobMethods = {
  /** Oldest first. Jobs run one at a time, in this order. A window's latest of each kind outlive a restart. */
  listJobs: returning<Job[]>()(noInput),
  /** Stops one job, queued or running, and leaves the others alone. */
  stopJob: returning<null>()(job),
  /** Makes the call that started a failed or stopped job again. The new job takes its place. */
  retryJob: returning<Job>()(job.extend(queueField)),
  clearEndedJobs: returning<null>()(noInput),
}
