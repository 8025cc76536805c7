/** Long work is a job: a `start…` method queues it and returns at once, and `job` events follow it. */
import { z } from 'zod'
import type { Decision, Fit, Sweep } from './experiments'
import type { DatasetEntry, Harness, Verification } from './interop'
import { idSchema, noInput, returning } from './method'
import type { NetworkSurvey } from './network'
import type { RunProgress } from './runs'
import type { TruthSummary } from './truth'

/** Each kind of job, with the result that it carries. */
export interface JobResults {
  run: RunProgress
  ladder: { runIds: number[] }
  sweep: Sweep
  fit: Fit
  decide: Decision
  bake: { mlps: TruthSummary[] }
  survey: NetworkSurvey
  verify: Verification
  install: Harness
  dataset: DatasetEntry
}
export type JobKind = keyof JobResults

export type JobState = 'queued' | 'running' | 'done' | 'failed' | 'stopped'

export interface Progress {
  /** From 0 to 1, or null where the end is not known. */
  fraction: number | null
  /** Such as "MLP 2 of 3, layer 17". */
  label: string
}

export interface JobOf<Kind extends JobKind> {
  id: number
  kind: Kind
  title: string
  state: JobState
  progress: Progress
  /** What there is so far while it runs, and the whole result once it is done. */
  result: JobResults[Kind] | null
  error: string | null
}
export type Job = { [Kind in JobKind]: JobOf<Kind> }[JobKind]

export function hasEnded(job: Pick<Job, 'state'>): boolean {
  return job.state !== 'queued' && job.state !== 'running'
}

const job = z.object({ id: idSchema })

export const jobMethods = {
  /** Oldest first. Jobs run one at a time, in this order. */
  listJobs: returning<Job[]>()(noInput),
  /** Stops one job, queued or running, and leaves the others alone. */
  stopJob: returning<null>()(job),
  /** Queues a failed or stopped job again, under a new id. */
  retryJob: returning<Job>()(job),
  clearEndedJobs: returning<null>()(noInput),
}
