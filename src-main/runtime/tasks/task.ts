/** A task is a unit of heavy work whose input and output are plain data, so that any process can do it. */
import type { z } from 'zod'
import type { Progress } from '#shared/api/job'
import type { Channel } from '#shared/channel'

/** What the process that does the work offers. */
export interface TaskHost {
  /** In Electron, the link to the window that holds the GPU. */
  gpu?: Channel
}

export interface TaskContext extends TaskHost {
  /** How many cores the task may use. */
  threads: number
  progress(progress: Progress): void
}

export interface Task<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  input: Schema
  run(input: z.output<Schema>, context: TaskContext): Result | Promise<Result>
}

export function defineTask<Schema extends z.ZodType, Result>(
  task: Task<Schema, Result>,
): Task<Schema, Result> {
  return task
}
