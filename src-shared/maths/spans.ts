/** Neurons are sorted by how often they fire, so every subset that a saving keeps is a span of rows or columns. */
import { add, concatenate, formula, full, matmul, select, slice, zeros, type Tensor } from '../array'

export interface Span {
  start: number
  stop: number
}

export const lengthOf = ({ start, stop }: Span): number => stop - start
export const within = (x: Tensor, { start, stop }: Span, axis = 0): Tensor => slice(x, axis, start, stop)
export const first = (x: Tensor, count: number, axis = 0): Tensor => slice(x, axis, 0, count)
export const corner = (x: Tensor, rows: number, columns = rows): Tensor => first(first(x, rows), columns, 1)
export const present = <Item>(items: readonly (Item | undefined)[]): Item[] =>
  items.filter((item) => item !== undefined)

/** A span's rows, if it has any. */
export const anyWithin = (x: Tensor, span: Span, axis = 0): Tensor | undefined =>
  lengthOf(span) > 0 ? within(x, span, axis) : undefined

/** The pieces of `base` with `block` in place of the rows from `start` on. */
export function piecesWith(base: Tensor, start: number, block: Tensor, axis = 0): Tensor[] {
  const after = { start: start + block.shape[axis], stop: base.shape[axis] }
  return present([anyWithin(base, { start: 0, stop: start }, axis), block, anyWithin(base, after, axis)])
}

export function addToRows(base: Tensor, start: number, block: Tensor): Tensor {
  const sum = add(slice(base, 0, start, start + block.shape[0]), block)
  return concatenate(piecesWith(base, start, sum))
}

/** `base` with `block` in its first columns, from row `start` on. */
export function overlay(base: Tensor, start: number, block: Tensor): Tensor {
  const [rows, columns] = block.shape
  const beside = columns < base.shape[1] ? [slice(slice(base, 0, start, start + rows), 1, columns)] : []
  return concatenate(piecesWith(base, start, concatenate([block, ...beside], 1)))
}

/** `block` from `start` on along an axis, among zeros. */
export function padded(block: Tensor, length: number, start = 0, axis = 0): Tensor {
  return concatenate(piecesWith(zeros(block.shape.with(axis, length), 'float32'), start, block, axis), axis)
}

/** 1 within the span, and 0 outside it. */
export const maskOf = (span: Span, length: number): Tensor =>
  padded(full([lengthOf(span)], 1), length, span.start)

/**
 * The weights of a span of neurons, on the last axis, with those of all other neurons shared evenly among them.
 * Squared rows of a Jacobian are much alike, so a weighted sum of them keeps its size.
 */
export function spread(weights: Tensor, span: Span): Tensor {
  const axis = weights.shape.length - 1
  const inside = within(weights, span, axis)
  if (inside === weights) return weights
  const shares = formula('((1 - mask) / count)↓', {
    mask: maskOf(span, weights.shape[axis]),
    count: lengthOf(span),
  })
  return add(inside, matmul(weights, shares))
}

export function namedRows<Name extends string>(x: Tensor, names: readonly Name[]): Record<Name, Tensor> {
  return Object.fromEntries(names.map((name, row) => [name, select(x, 0, row)])) as Record<Name, Tensor>
}
