import type { Progress } from '#shared/api/job'

/** A worker is sent one task at a time, so replies need no ids. */
export interface TaskMessage {
  name: string
  input: unknown
  threads: number
}

export type Reply =
  | { type: 'progress'; progress: Progress }
  | { type: 'done'; output: unknown }
  | { type: 'failed'; message: string; stack?: string; isUserError: boolean }
