import type { z } from 'zod'
import type { Progress } from '#shared/api/job'
import { parseOrExplain } from '#shared/explain'
import type { Task, TaskContext } from './task'

/** By name. The worker's entry fills it (worker/tasks.ts), so the runtime names no task. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Tasks {}

export type TaskName = keyof Tasks
type TaskNamed<Name extends TaskName> = Tasks[Name] extends () => Promise<{
  default: infer Found extends Task
}>
  ? Found
  : never
export type TaskInput<Name extends TaskName> = z.input<TaskNamed<Name>['input']>
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<TaskNamed<Name>['run']>>

export interface TaskOptions {
  signal?: AbortSignal
  onProgress?(progress: Progress): void
  /** Tasks that share it prefer the same process, which may still hold their MLP's weights. */
  affinity?: string
  /** Cores to set aside for it. One by default. */
  threads?: number
  /** A user is waiting on it: it starts at once, even while jobs hold every core. */
  urgent?: boolean
}

/** Where tasks go: this machine's pool, or a cluster. */
export interface TaskRunner {
  /** How many one-core tasks it does at once. */
  readonly size: number
  run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    options?: TaskOptions,
  ): Promise<TaskOutput<Name>>
}

export type TaskTable = Record<string, () => Promise<{ default: Task }>>

/** Checks a task that has come from another process, and does it here. */
export async function executeTask(
  table: TaskTable,
  name: string,
  input: unknown,
  context: TaskContext = { threads: 1, progress: () => {} },
): Promise<unknown> {
  if (!Object.hasOwn(table, name)) throw new Error(`Unknown task "${name}".`)
  const { default: task } = await table[name]()
  return task.run(parseOrExplain(task.input, input, `Bad ${name} task`), context)
}
