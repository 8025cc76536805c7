/**
 * Gathers large nests over the same rows into sweeps. A sweep takes a few rows through all of its nests before it
 * starts on the next few, so each array crosses the memory bus once, and one that no other task reads never does.
 */
import { isNest, type Access, type Nest, type Task } from './tasks'
import { BYTES, type Buffer } from './values'

/** One call, or nests with equally many rows. */
export type Step = Task[]

/** How many steps back a task may move. Its result is then held for that much longer. */
const REACH = 24

/** Whether the nest's turn for each row touches only that row of the buffer, cut into as many. */
export function staysInRow({ shape }: Nest, { buffer, offset, strides }: Access): boolean {
  const pitch = buffer.length / shape[0]
  const span = shape.reduce(
    (total, length, axis) => (axis > 0 ? total + (length - 1) * strides[axis] : total),
    1,
  )
  const drift = (shape[0] - 1) * (strides[0] - pitch)
  return (
    Number.isInteger(pitch) && offset + Math.min(0, drift) >= 0 && offset + Math.max(0, drift) + span <= pitch
  )
}

export function buffersOf(task: Task): Buffer[] {
  if (isNest(task)) return task.arrays.map(({ buffer }) => buffer)
  return [...task.reads.map(({ buffer }) => buffer), ...(task.result ? [task.result] : [])]
}

interface Stage {
  /** Small tasks, which come first. */
  before: Task[]
  step: Step
  /** Where others may join it. */
  rows?: number
  touched: Set<Buffer>
  bytes: number
}

/** All of a sweep's buffers are in memory at once, so it takes no more once they fill a quarter of the room. */
export function stepsOf(tasks: readonly Task[], buffers: number, roomBytes: number): Step[] {
  const newStage = (): Stage => ({ before: [], step: [], touched: new Set(), bytes: 0 })
  // The last one has no step yet.
  const stages = [newStage()]
  /** By buffer, the first stage at whose start it is whole, and the one whose sweep writes it row by row. */
  const wholeFrom = new Int32Array(buffers)
  const sweptIn = new Int32Array(buffers).fill(-1)

  function sweepFor(nest: Nest, first: number): number {
    let earliest = nest.staysLast ? Math.max(0, stages.length - 2) : first
    for (const access of nest.arrays) {
      const { id } = access.buffer
      earliest = Math.max(
        earliest,
        sweptIn[id] >= 0 && staysInRow(nest, access) ? sweptIn[id] : wholeFrom[id],
      )
    }
    const isShared = ({ buffer, strides }: Access, at: number): boolean =>
      strides[0] > 1 && stages[at].touched.has(buffer)
    let found = stages.length - 1
    for (let at = found - 1; at >= earliest; at--) {
      if (stages[at].rows !== nest.shape[0] || stages[at].bytes > roomBytes / 4) continue
      if (nest.arrays.some((access) => isShared(access, at))) return at
      if (found === stages.length - 1) found = at
    }
    return found
  }

  for (const task of tasks) {
    const touched = buffersOf(task)
    const target = isNest(task) ? touched[0] : task.result
    const first = Math.max(0, stages.length - REACH)
    if (!task.isLarge) {
      const at = touched.reduce((latest, { id }) => Math.max(latest, wholeFrom[id]), first)
      stages[at].before.push(task)
      if (target) [wholeFrom[target.id], sweptIn[target.id]] = [at, -1]
      continue
    }
    const sweeps = isNest(task) && !task.extra
    const at = sweeps ? sweepFor(task, first) : stages.length - 1
    if (at === stages.length - 1) stages.push(newStage())
    const stage = stages[at]
    stage.step.push(task)
    stage.rows = sweeps ? task.shape[0] : undefined
    for (const buffer of touched) {
      if (!stage.touched.has(buffer)) stage.bytes += buffer.length * BYTES[buffer.type]
      stage.touched.add(buffer)
    }
    if (!target) continue
    const isByRow = sweeps && staysInRow(task, task.arrays[0])
    ;[wholeFrom[target.id], sweptIn[target.id]] = [at + 1, isByRow ? at : -1]
  }
  return stages.flatMap(({ before, step }) => [
    ...before.map((task) => [task]),
    ...(step.length > 0 ? [step] : []),
  ])
}
