/**
 * Every operation in plain loops. Alone they are the reference back end; the others come here for what
 * they lack.
 */
import { sameShape } from '#shared/array/infer'
import {
  sameRule,
  sizeOf,
  type ArrayType,
  type NodeOf,
  type OpTable,
  type ReductionOp,
  type Shape,
} from '#shared/array/program'
import { BAD_INDEX, NumericalError, type Data, type Inputs } from '../backend'
import {
  STRIDED_OPS,
  around,
  broadcastView,
  indicesFit,
  partOffset,
  productLayout,
  take,
  viewOf,
  type StridedNode,
  type View,
} from '../layout'
import type { Draws } from './draws'
import { eigh } from './eigh'
import { cholesky, solve } from './elimination'
import { qr } from './householder'
import { Matrix, asFloat64, type Multiply } from './matrix'
import { normalCdf, normalPdf } from '#shared/maths/normal-distribution'

export interface Operand extends ArrayType {
  data: Data
}
export interface HostContext {
  weights: readonly Float32Array[]
  inputs: Inputs
  draws: Draws
  multiply: Multiply
}
type Operands = readonly Operand[]

function gather(data: Data, shape: Shape, { offset, strides }: View): Float64Array {
  const result = new Float64Array(sizeOf(shape))
  let filled = 0
  const walk = (axis: number, from: number): void => {
    const stride = strides[axis] ?? 0
    for (let left = shape[axis] ?? 1; left > 0; left--, from += stride) {
      if (axis < shape.length - 1) walk(axis + 1, from)
      else result[filled++] = data[from]
    }
  }
  walk(0, offset)
  return result
}

function spread(x: Operand, shape: Shape): Float64Array {
  return sameShape(x.shape, shape) ? asFloat64(x.data) : gather(x.data, shape, broadcastView(x.shape, shape))
}

const elementwise =
  (formula: (x: number, y: number, z: number) => number) =>
  ({ shape }: ArrayType, operands: Operands): Data => {
    const [x, y = x, z = x] = operands.map((operand) => spread(operand, shape))
    const result = new Float64Array(x.length)
    for (let at = 0; at < x.length; at++) result[at] = formula(x[at], y[at], z[at])
    return result
  }

const reduction =
  (start: number, fold: (total: number, x: number, count: number) => number) =>
  ({ attributes }: NodeOf<ReductionOp>, [{ shape, data }]: Operands): Data => {
    const [before, length, after] = around(shape, attributes.axis)
    const result = new Float64Array(before * after).fill(start)
    for (let line = 0; line < before * length; line++) {
      const to = Math.floor(line / length) * after
      for (let at = 0; at < after; at++)
        result[to + at] = fold(result[to + at], data[line * after + at], length)
    }
    return result
  }

/** Lays arrays side by side within each of `lines` equal parts. */
function join(pieces: readonly { data: Data }[], lines = 1): Data {
  const result = new Float64Array(pieces.reduce((total, { data }) => total + data.length, 0))
  for (let line = 0, filled = 0; line < lines; line++) {
    for (const { data } of pieces) {
      const length = data.length / lines
      result.set(data.subarray(line * length, (line + 1) * length), filled)
      filled += length
    }
  }
  return result
}

function matrixAt({ data }: Operand, index: number, rows: number, columns: number): Matrix {
  return new Matrix(
    rows,
    columns,
    asFloat64(data.subarray(index * rows * columns, (index + 1) * rows * columns)),
  )
}

/** A vector counts as a column. */
const matrix = (x: Operand): Matrix => matrixAt(x, 0, x.shape[0], x.shape[1] ?? 1)

function setDiagonal(square: Float64Array, size: number, values: Operand): Data {
  spread(values, [size]).forEach((value, at) => (square[at * (size + 1)] = value))
  return square
}

export const HOST_RULES: OpTable<[Operands, HostContext], Data | Promise<Data>> = {
  weights: ({ attributes }, _, { weights }) => weights[attributes.layer],
  input: ({ attributes }, _, { inputs }) => inputs[attributes.name],
  scalar: ({ attributes }) => Float64Array.of(attributes.value),
  constant: ({ attributes }) => Float64Array.from(attributes.values),
  full: ({ attributes, shape }) => new Float64Array(sizeOf(shape)).fill(attributes.value),
  eye: ({ attributes }) => Matrix.identity(attributes.size).data,
  normal: ({ attributes }, _, { draws }) => draws.normal(attributes),

  negative: elementwise((x) => -x),
  abs: elementwise((x) => Math.abs(x)),
  sign: elementwise((x) => Math.sign(x)),
  square: elementwise((x) => x * x),
  sqrt: elementwise((x) => Math.sqrt(x)),
  exp: elementwise((x) => Math.exp(x)),
  log: elementwise((x) => Math.log(x)),
  arcsin: elementwise((x) => Math.asin(x)),
  tanh: elementwise((x) => Math.tanh(x)),
  arcsinh: elementwise((x) => Math.asinh(x)),
  normCdf: elementwise(normalCdf),
  normPdf: elementwise(normalPdf),
  add: elementwise((x, y) => x + y),
  subtract: elementwise((x, y) => x - y),
  multiply: elementwise((x, y) => x * y),
  divide: elementwise((x, y) => x / y),
  maximum: elementwise((x, y) => Math.max(x, y)),
  minimum: elementwise((x, y) => Math.min(x, y)),
  greater: elementwise((x, y) => Number(x > y)),
  greaterEqual: elementwise((x, y) => Number(x >= y)),
  logicalAnd: elementwise((x, y) => x * y),
  where: elementwise((condition, then, otherwise) => (condition ? then : otherwise)),
  cast: ({ dtype }, [{ data }]) => {
    if (dtype === 'bool') return data.map((x) => Number(x !== 0))
    return dtype === 'int64' ? data.map(Math.trunc) : data
  },

  sum: reduction(0, (total, x) => total + x),
  mean: reduction(0, (total, x, count) => total + x / count),
  max: reduction(-Infinity, (most, x) => Math.max(most, x)),

  matmul: async ({ shape }, [a, b], { multiply }) => {
    const { rows, inner, columns, pairs } = productLayout(a.shape, b.shape, shape)
    const products: Matrix[] = []
    for (const [left, right] of pairs) {
      products.push(await multiply(matrixAt(a, left, rows, inner), matrixAt(b, right, inner, columns)))
    }
    return join(products)
  },
  outer: async (_, [u, v], { multiply }) => (await multiply(matrix(u), matrix(v).transposed())).data,
  gram: async (_, [x], { multiply }) => (await multiply(matrix(x).transposed(), matrix(x))).data,
  sandwich: async (_, [s, w], { multiply }) =>
    (await multiply(matrix(w).transposed(), await multiply(matrix(s), matrix(w)))).data,

  ...sameRule(STRIDED_OPS, (node: StridedNode, [x]: Operands) => {
    const view = viewOf(node, x.shape)
    const isWholeRows = node.op === 'slice' && node.attributes.axis === 0 && node.attributes.step === 1
    if (isWholeRows) return x.data.subarray(view.offset, view.offset + sizeOf(node.shape))
    return gather(x.data, node.shape, view)
  }),
  ...sameRule(['expand', 'reshape', 'asSymmetric'], (_: ArrayType, [x]: Operands) => x.data),
  concatenate: ({ attributes, shape }, operands) => join(operands, around(shape, attributes.axis)[0]),
  stack: (_, operands) => join(operands),
  take: ({ attributes, shape }, [x, indices]) => {
    const lengths = around(x.shape, attributes.axis)
    if (!indicesFit(indices.data, lengths[1])) throw new NumericalError(BAD_INDEX)
    return take(asFloat64(x.data), indices.data, lengths, new Float64Array(sizeOf(shape)))
  },
  diag: ({ shape }, [v]) => setDiagonal(new Float64Array(sizeOf(shape)), shape[0], v),
  withDiagonal: ({ shape }, [x, v]) => setDiagonal(new Float64Array(x.data), shape[0], v),

  argsort: (_, [{ data }]) => {
    const isNaNAt = (at: number): number => Number(Number.isNaN(data[at]))
    return Float64Array.from([...data.keys()].sort((i, j) => data[i] - data[j] || isNaNAt(i) - isNaNAt(j)))
  },
  cholesky: async (_, [a], { multiply }) => (await cholesky(matrix(a), multiply)).data,
  solve: async (_, [a, b], { multiply }) => (await solve(matrix(a), matrix(b), multiply)).data,
  qr: async (_, [a], { multiply }) => join(await qr(matrix(a), multiply)),
  eigh: async (_, [a], { multiply }) => join(await eigh(matrix(a), multiply)),
  part: ({ attributes, shape }, [whole]) =>
    whole.data.subarray(partOffset(whole, attributes.index)).subarray(0, sizeOf(shape)),
}
