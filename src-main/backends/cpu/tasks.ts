/** The two kinds of work that a program becomes: nests of loops for a kernel, and calls to other code. */
import type { Shape } from '#shared/array/program'
import type { Data } from '../backend'
import type { HostContext } from '../host/rules'
import type { Fold, KernelPlan, Term } from './kernels'
import type { Library } from './library'
import { isView, type Buffer, type Value, type View } from './values'
import { kernelNamed } from './workspace'

export interface Access {
  buffer: Buffer
  offset: number
  strides: readonly number[]
}

export interface Nest {
  kernel: number
  /** Two axes or more. */
  shape: Shape
  /** The target first. */
  arrays: readonly Access[]
  /** Where set, the target's whole buffer is filled with the fold's neutral number first. */
  fold?: Fold
  /** What the kernel reads after its record. */
  extra?: readonly number[]
  /** Whether it gains by running a few rows at a time, in step with others. */
  isLarge: boolean
  /** Whether it joins no sweep but the latest. */
  staysLast?: boolean
}

export interface Run extends HostContext {
  /** The values that the schedule is given. The wanted ones are added. */
  values: Map<number, Data>
  library: Library
}

export interface Call {
  /** Dense views. */
  reads: readonly View[]
  result?: Buffer
  /** Whether it writes its result in the place that it is given. Otherwise it returns an array of its own. */
  isInPlace?: boolean
  run(reads: Data[], place: Data, run: Run): Data | void | Promise<Data | void>
  /** In FLOPs of a product. */
  work: number
  /** Whether it keeps its place in the order. A small one may move up, out of the way of large nests. */
  isLarge: boolean
}

export type Task = Nest | Call

export const isNest = (task: Task): task is Nest => 'kernel' in task

/** Shorter rows are not worth a turn of their own. */
const LEAST_ROW = 32

/**
 * The loops that visit these views in step: axes of length 1 go, and neighbours that every view walks as one
 * merge. A large nest keeps its rows.
 */
function loopsOver(
  shape: Shape,
  views: readonly View[],
  isLarge: boolean,
): { axes: number[]; lengths: number[] } {
  const [axes, lengths]: number[][] = [[], []]
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue
    const keepsRows = axis === 0 && isLarge && lengths[0] >= LEAST_ROW
    if (
      axes.length > 0 &&
      !keepsRows &&
      views.every(({ strides }) => strides[axis] === strides[axes[0]] * lengths[0])
    )
      lengths[0] *= shape[axis]
    else {
      axes.unshift(axis)
      lengths.unshift(shape[axis])
    }
  }
  // Where some view skips elements, each element is a row.
  if (axes.length === 0 || views.some(({ strides }) => strides[axes.at(-1)!] > 1)) {
    axes.push(-1)
    lengths.push(1)
  }
  return axes.length > 1 ? { axes, lengths } : { axes: [-1, ...axes], lengths: [1, ...lengths] }
}

const isSameView = (a: View, b: View): boolean =>
  a.buffer === b.buffer &&
  a.offset === b.offset &&
  a.strides.every((stride, axis) => stride === b.strides[axis])

/** Writes a value to a target of its shape, or folds it along the axes on which the target stands still. */
export function nestOf(target: View, value: Value, isLarge: boolean, fold?: Fold): Nest {
  const views = [target]
  const termOf = (part: Value): Term => {
    if (!isView(part)) return [part.op, ...part.operands.map(termOf)]
    const known = views.findIndex((view) => isSameView(view, part))
    return known > 0 ? known : views.push(part) - 1
  }
  const term = termOf(value)
  const { axes, lengths } = loopsOver(target.shape, views, isLarge)
  const last = axes[axes.length - 1]
  const plan: KernelPlan = {
    axes: axes.length,
    lanes: isView(value) ? value.type : value.lanes,
    arrays: views.map(({ type, strides }) => ({ type, moves: last < 0 || strides[last] > 0 })),
    term,
    fold,
  }
  let name = `${plan.axes} ${plan.lanes} ${fold} ${term}`
  for (const { type, moves } of plan.arrays) name += moves ? type : `=${type}`
  const arrays = views.map(({ buffer, offset, strides }) => ({
    buffer,
    offset,
    strides: axes.map((axis) => (axis < 0 ? 0 : strides[axis])),
  }))
  return { kernel: kernelNamed(name, plan), shape: lengths, arrays, fold, isLarge, staysLast: false }
}

/** A square of this side fills whole cache lines on both sides of a transposition. */
export const TURNED_SIDE = 16

/** Copies float32 matrices whose columns lie along memory, and whose sides are multiples of `TURNED_SIDE`. */
export function transpositionOf(target: View, source: View): Nest {
  const [rows, columns] = target.shape.slice(-2).map((length) => length / TURNED_SIDE)
  const shape = [...target.shape.slice(0, -2), rows, columns, TURNED_SIDE / 4, TURNED_SIDE / 4, 1]
  const arrays = [target, source].map(({ buffer, offset, strides }) => {
    const [down, across] = strides.slice(-2)
    return {
      buffer,
      offset,
      strides: [...strides.slice(0, -2), TURNED_SIDE * down, TURNED_SIDE * across, 4 * across, 4 * down, 0],
    }
  })
  const plan: KernelPlan = {
    axes: shape.length,
    lanes: 'float32',
    arrays: arrays.map(() => ({ type: 'float32', moves: true })),
    term: 'transpose',
  }
  const extra = [4 * target.strides.at(-2)!, 4 * source.strides.at(-1)!]
  return { kernel: kernelNamed(`transpose ${shape.length}`, plan), shape, arrays, extra, isLarge: true }
}
