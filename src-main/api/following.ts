import type { Progress } from '#shared/api/job'

/** How a caller follows a job. */
export interface Following {
  /** Stops the job. */
  signal?: AbortSignal
  onProgress?(progress: Progress): void
}
