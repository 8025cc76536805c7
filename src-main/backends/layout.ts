/** Where the elements of row-major arrays lie, for the back ends that do their own indexing. */
import { sizeOf, type ArrayType, type Node, type NodeOf, type Op, type Shape } from '#shared/array/program'
import type { Data } from './backend'

/** Element (i, j, …) of a view is at offset + i · strides[0] + j · strides[1] + … in the array under it. */
export interface View {
  offset: number
  strides: readonly number[]
}

export const STRIDED_OPS = ['transpose', 'slice', 'select', 'diagonal'] as const
export type StridedNode = { [O in (typeof STRIDED_OPS)[number]]: NodeOf<O> }[(typeof STRIDED_OPS)[number]]

export const isStrided = (node: Node): node is StridedNode => (STRIDED_OPS as readonly Op[]).includes(node.op)

export function stridesOf(shape: Shape): number[] {
  const strides = shape.map(() => 1)
  for (let axis = shape.length - 1; axis > 0; axis--) strides[axis - 1] = strides[axis] * shape[axis]
  return strides
}

/** The operand is row-major, unless it is itself a view. */
export function viewOf(
  node: StridedNode,
  operand: Shape,
  { offset, strides }: View = { offset: 0, strides: stridesOf(operand) },
): View {
  switch (node.op) {
    case 'transpose':
      return { offset, strides: node.attributes.axes.map((axis) => strides[axis]) }
    case 'slice': {
      const { axis, start, step } = node.attributes
      return { offset: offset + start * strides[axis], strides: strides.with(axis, step * strides[axis]) }
    }
    case 'select': {
      const { axis, index } = node.attributes
      return { offset: offset + index * strides[axis], strides: strides.toSpliced(axis, 1) }
    }
    case 'diagonal':
      return { offset, strides: [strides[0] + strides[1]] }
  }
}

export function broadcastView(
  operand: Shape,
  shape: Shape,
  view: View = { offset: 0, strides: stridesOf(operand) },
): View {
  const strides = view.strides.map((stride, axis) => (operand[axis] === 1 ? 0 : stride))
  return { ...view, strides: [...new Array<number>(shape.length - operand.length).fill(0), ...strides] }
}

/** A shape as three axes: all before `axis`, itself, and all after it. With no axis, all are the middle one. */
export function around(shape: Shape, axis: number | null): [before: number, length: number, after: number] {
  if (axis === null) return [1, sizeOf(shape), 1]
  return [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))]
}

export function indicesFit(indices: Data, length: number): boolean {
  return indices.every((index) => -length <= index && index < length)
}

/** Fills `result` from an array of these three lengths, with indices that fit. */
export function take(x: Data, indices: Data, [before, length, after]: readonly number[], result: Data): Data {
  const starts = new Int32Array(indices)
  for (let at = 0; at < starts.length; at++) starts[at] = (starts[at] + (starts[at] < 0 ? length : 0)) * after
  // A line is copied before it is picked from, since memory delivers it twice as fast in order.
  const copy = after === 1 ? x.slice(0, length) : undefined
  for (let at = 0; at < before; at++) {
    const line = x.subarray(at * length * after, (at + 1) * length * after)
    const place = at * starts.length * after
    copy?.set(line)
    if (copy) pick(copy, starts, result, place)
    else
      starts.forEach((start, index) => result.set(line.subarray(start, start + after), place + index * after))
  }
  return result
}

function pick(line: Data, starts: Int32Array, result: Data, place: number): void {
  for (let at = 0; at < starts.length; at++) result[place + at] = line[starts[at]]
}

/** A factorisation's value is its parts laid end to end. */
export function partOffset({ parts = [] }: ArrayType, index: number): number {
  return parts.slice(0, index).reduce((total, part) => total + sizeOf(part.shape), 0)
}

/** numpy's `@` as a stack of products of rows × inner by inner × columns. */
export interface ProductLayout {
  rows: number
  inner: number
  columns: number
  /** For each product, which matrix of each operand it takes. */
  pairs: [left: number, right: number][]
}

export function productLayout(left: Shape, right: Shape, result: Shape): ProductLayout {
  const batch = result.slice(0, Math.max(2, left.length, right.length) - 2)
  const steps = stridesOf(batch)
  const matrixOf = (operand: Shape, at: number): number =>
    broadcastView(operand.slice(0, -2), batch).strides.reduce(
      (total, stride, axis) => total + stride * (Math.floor(at / steps[axis]) % batch[axis]),
      0,
    )
  return {
    rows: left.at(-2) ?? 1,
    inner: left.at(-1)!,
    columns: right.length === 1 ? 1 : right.at(-1)!,
    pairs: Array.from({ length: sizeOf(batch) }, (_, at) => [matrixOf(left, at), matrixOf(right, at)]),
  }
}
