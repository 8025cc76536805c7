/** Long work is a job: a `start…` method queues it and returns at once, and `job` events follow it. */

export type JobState = 'queued' | 'running' | 'done' | 'failed' | 'stopped'

export interface Progress {
  /** From 0 to 1, or null where the end is not known. */
  fraction: number | null
  /** Such as "MLP 2 of 3, layer 17". */
  label: string
}

export interface Started<Kind extends string, Result> {
  id: number
  kind: Kind
  /** The `start…` method that queued it. */
  method: string
  /** The draft that was open in the page which started it. */
  owner: string | null
  /** ISO 8601, UTC. */
  createdAt: string
  title: string
  state: JobState
  progress: Progress
  /** What there is so far while it runs, and the whole result once it is done. */
  result: Result | null
  error: string | null
  /** The job that it is another try of. */
  retryOf: number | null
  /** It was tried again, or cleared from the queue. Its result stays. */
  isCleared: boolean
}
