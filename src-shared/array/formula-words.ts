/** The operators and functions of a formula, over arrays and plain numbers. */
import { UserError } from '../errors'
import * as array from './operations'
import type { Value } from './operations'
import { Tensor } from './trace'

export function tensor(x: unknown): Tensor {
  if (x instanceof Tensor) return x
  throw new UserError(`an array is needed where there is ${typeof x === 'number' ? x : 'something else'}`)
}

export const value = (x: unknown): Value => (typeof x === 'number' ? x : tensor(x))

export type Operator = (...operands: unknown[]) => unknown

const onArrays =
  (operation: (...xs: Tensor[]) => Tensor): Operator =>
  (...operands) =>
    operation(...operands.map(tensor))

/** Plain numbers are worked out while tracing, so the export holds literals. */
const folding =
  <Operands extends Value[]>(
    operation: (...xs: Operands) => Tensor,
    fold: (...xs: number[]) => number,
  ): Operator =>
  (...operands) =>
    operands.every((x) => typeof x === 'number')
      ? fold(...operands)
      : operation(...(operands.map(value) as Operands))

function raise(base: Value, exponent: Value): Tensor {
  if (typeof exponent !== 'number') throw new UserError('an exponent must be a plain number')
  return array.power(tensor(base), exponent)
}

export const negate = folding(array.negative, (x) => -x)

const mask = (x: Value): Tensor =>
  typeof x === 'number' ? array.constant([Number(x !== 0)], [1], 'bool') : array.cast(x, 'bool')
const both = (a: Value, b: Value): Tensor => array.logicalAnd(mask(a), mask(b))
const either = (a: Value, b: Value): Tensor => array.greater(array.add(mask(a), mask(b)), 0)
const equal = (a: Value, b: Value): Tensor => both(array.greaterEqual(a, b), array.greaterEqual(b, a))
const above = folding(array.greater, (a, b) => Number(a > b))
const atLeast = folding(array.greaterEqual, (a, b) => Number(a >= b))

export const COMPARISONS: Record<string, Operator> = {
  '>': above,
  '<': (a, b) => above(b, a),
  '>=': atLeast,
  '<=': (a, b) => atLeast(b, a),
  '==': folding(equal, (a, b) => Number(a === b)),
  '!=': folding(
    (a: Value, b: Value) => array.greater(1, equal(a, b)),
    (a, b) => Number(a !== b),
  ),
}

export const OPERATORS: Record<string, Operator> = {
  '+': folding(array.add, (a, b) => a + b),
  '-': folding(array.subtract, (a, b) => a - b),
  '*': folding(array.multiply, (a, b) => a * b),
  '/': folding(array.divide, (a, b) => a / b),
  '^': folding(raise, Math.pow),
  '@': onArrays(array.matmul),
  '⊗': onArrays(array.outer),
  '&&': folding(both, (a, b) => Number(a !== 0 && b !== 0)),
  '||': folding(either, (a, b) => Number(a !== 0 || b !== 0)),
  ...COMPARISONS,
}

/** Each with the number of arguments that it takes. */
export const FUNCTIONS: Record<string, [arity: number, Operator]> = {
  abs: [1, folding(array.abs, Math.abs)],
  sign: [1, folding(array.sign, Math.sign)],
  sqrt: [1, folding(array.sqrt, Math.sqrt)],
  exp: [1, folding(array.exp, Math.exp)],
  log: [1, folding(array.log, Math.log)],
  asin: [1, folding(array.arcsin, Math.asin)],
  tanh: [1, folding(array.tanh, Math.tanh)],
  asinh: [1, folding(array.arcsinh, Math.asinh)],
  max: [2, folding(array.maximum, Math.max)],
  min: [2, folding(array.minimum, Math.min)],
  clip: [3, (x, low, high) => array.clip(tensor(x), value(low), value(high))],
  Phi: [1, onArrays(array.normCdf)],
  phi: [1, onArrays(array.normPdf)],
  finite: [1, onArrays(array.isFinite)],
  float32: [1, onArrays((x) => array.cast(x, 'float32'))],
  float64: [1, onArrays((x) => array.cast(x, 'float64'))],
  sum: [1, onArrays((x) => array.sum(x))],
  mean: [1, onArrays((x) => array.mean(x))],
  cs: [1, onArrays((x) => array.sum(x, 0))],
  rs: [1, onArrays((x) => array.sum(x, 1))],
  diag: [1, onArrays((x) => (x.shape.length === 1 ? array.diag(x) : array.diagonal(x)))],
  tr: [1, onArrays((x) => array.sum(array.diagonal(x)))],
  off: [1, onArrays((x) => array.withDiagonal(x, 0))],
  wd: [2, (x, values) => array.withDiagonal(tensor(x), value(values))],
  gram: [1, onArrays(array.gram)],
  sandwich: [2, onArrays(array.sandwich)],
  solve: [2, onArrays(array.solve)],
}
