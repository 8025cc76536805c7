/** What the CPU back end makes of a program's arrays: views of buffers, and formulas that wait for a reader. */
import { sizeOf, type DType, type FloatDType, type Shape } from '#shared/array/program'
import { stridesOf, type View as Layout } from '../layout'
import type { FormulaOp } from './formulas'

/** Masks are held as float32, and indices as float64. */
export const heldAs = (dtype: DType): FloatDType =>
  dtype === 'float64' || dtype === 'int64' ? 'float64' : 'float32'

export const BYTES = { float32: 4, float64: 8 }

export interface Buffer {
  /** Counts from 0 within a plan. */
  id: number
  length: number
  type: FloatDType
  /** Set where it is one number, known beforehand. */
  constant?: number
}

export interface View extends Layout {
  buffer: Buffer
  shape: Shape
  type: FloatDType
}

export interface Formula {
  op: FormulaOp
  /** Each has the formula's shape. */
  operands: readonly Value[]
  shape: Shape
  type: FloatDType
  /** What it is computed in. That is float64 where the result or any operand is. */
  lanes: FloatDType
  /** Of the whole tree, in additions or the like. */
  cost: number
  leaves: number
}

export type Value = View | Formula

export const isView = (value: Value): value is View => 'buffer' in value

export function denseView(buffer: Buffer, shape: Shape, offset = 0): View {
  return { buffer, shape, type: buffer.type, offset, strides: stridesOf(shape) }
}

export function leavesOf(value: Value): View[] {
  return isView(value) ? [value] : value.operands.flatMap(leavesOf)
}

/** Gives a value a new shape, by laying each of its leaves out anew. */
export function relaid<Kind extends Value>(value: Kind, shape: Shape, layout: (leaf: View) => Layout): Kind {
  if (isView(value)) {
    const { offset, strides } = layout(value)
    return { buffer: value.buffer, shape, type: value.type, offset, strides } as Kind
  }
  const { op, type, lanes, cost, leaves } = value
  const operands = value.operands.map((operand) => relaid(operand, shape, layout))
  return { op, operands, shape, type, lanes, cost, leaves } as unknown as Kind
}

/** Axis i of the result is axis `axes[i]` of the value, or where that is -1, a new one along which it repeats. */
export function arranged<Kind extends Value>(value: Kind, axes: readonly number[], shape: Shape): Kind {
  return relaid(value, shape, ({ offset, strides }) => ({
    offset,
    strides: axes.map((axis) => (axis < 0 || value.shape[axis] === 1 ? 0 : strides[axis])),
  }))
}

export function broadcast<Kind extends Value>(value: Kind, shape: Shape): Kind {
  const added = shape.length - value.shape.length
  if (added === 0 && sizeOf(shape) === sizeOf(value.shape)) return value
  return arranged(
    value,
    shape.map((_, axis) => axis - added),
    shape,
  )
}

/** With its last two axes swapped. */
export function turned<Kind extends Value>(value: Kind): Kind {
  const last = value.shape.length - 1
  const axes = value.shape.map((_, axis) => (axis < last - 1 ? axis : 2 * last - 1 - axis))
  return arranged(
    value,
    axes,
    axes.map((axis) => value.shape[axis]),
  )
}

export function sliced(view: View, axis: number, start: number, stop: number): View {
  return relaid(view, view.shape.with(axis, stop - start), ({ offset, strides }) => ({
    offset: offset + start * strides[axis],
    strides,
  }))
}

export function isDense({ shape, strides }: View): boolean {
  let size = 1
  for (let axis = shape.length - 1; axis >= 0; size *= shape[axis--])
    if (shape[axis] > 1 && strides[axis] !== size) return false
  return true
}

/** Whether a kernel can read its rows a vector at a time. */
export function isAlongRows({ shape, strides }: View): boolean {
  const last = shape.findLastIndex((length) => length > 1)
  return last < 0 || strides[last] <= 1
}
