/** The price list that users read. Each line is traced and then priced by the meter, so the two cannot differ. */
import * as array from '../array/operations'
import { operandsOf, type Op } from '../array/program'
import { trace, type Tensor } from '../array/trace'
import { price } from './prices'

/** A and B are n × n, and v has n elements. */
interface Operands {
  A: Tensor
  B: Tensor
  v: Tensor
  n: number
  dtype: 'float32' | 'float64'
}

type Example = [numpy: string, make: (operands: Operands) => Tensor]
type Listed = Exclude<Op, 'input' | 'scalar' | 'part'>

const onMatrix = (numpy: string, operation: (A: Tensor) => Tensor): Example => [
  numpy,
  ({ A }) => operation(A),
]
const onPair = (numpy: string, operation: (A: Tensor, B: Tensor) => Tensor): Example => [
  numpy,
  ({ A, B }) => operation(A, B),
]

const EXAMPLES: Record<Listed, Example> = {
  matmul: onPair('A @ B', array.matmul),
  sandwich: onPair('B.T @ A @ B, as one einsum', array.sandwich),
  gram: onMatrix('A.T @ A, as one einsum', array.gram),
  outer: ['outer(v, v)', ({ v }) => array.outer(v, v)],
  eigh: onMatrix('linalg.eigh(A)', (A) => array.eigh(A).vectors),
  qr: onMatrix('linalg.qr(A)', (A) => array.qr(A).Q),
  solve: onPair('linalg.solve(A, B)', array.solve),
  cholesky: onMatrix('linalg.cholesky(A)', array.cholesky),
  normCdf: onMatrix('stats.norm.cdf(A)', array.normCdf),
  normPdf: onMatrix('stats.norm.pdf(A)', array.normPdf),
  normal: ['standard_normal((n, n))', ({ n, dtype }) => array.normal([n, n], dtype)],
  exp: onMatrix('exp(A)', array.exp),
  log: onMatrix('log(A)', array.log),
  arcsin: onMatrix('arcsin(A)', array.arcsin),
  tanh: onMatrix('tanh(A)', array.tanh),
  arcsinh: onMatrix('arcsinh(A)', array.arcsinh),
  asSymmetric: onMatrix('as_symmetric(A)', array.asSymmetric),
  where: onPair('where(mask, A, B)', (A, B) => array.where(array.greater(A, 0), A, B)),
  take: ['take(A, indices, axis=0)', ({ A, v }) => array.take(A, array.argsort(v))],
  add: onPair('A + B', array.add),
  subtract: onPair('A - B', array.subtract),
  multiply: onPair('A * B', array.multiply),
  divide: onPair('A / B', array.divide),
  maximum: onPair('maximum(A, B)', array.maximum),
  minimum: onPair('minimum(A, B)', array.minimum),
  greater: onPair('A > B', array.greater),
  greaterEqual: onPair('A >= B', array.greaterEqual),
  logicalAnd: onPair('logical_and(mask, mask)', array.logicalAnd),
  negative: onMatrix('-A', array.negative),
  abs: onMatrix('abs(A)', array.abs),
  sign: onMatrix('sign(A)', array.sign),
  square: onMatrix('square(A)', array.square),
  sqrt: onMatrix('sqrt(A)', array.sqrt),
  sum: onMatrix('sum(A)', array.sum),
  mean: onMatrix('mean(A)', array.mean),
  max: onMatrix('max(A)', array.max),
  argsort: ['argsort(v)', ({ v }) => array.argsort(v)],
  cast: onMatrix('A.astype(bool)', (A) => array.cast(A, 'bool')),
  reshape: ['A.reshape(n * n)', ({ A, n }) => array.reshape(A, [n * n])],
  concatenate: onPair('concatenate([A, B])', (A, B) => array.concatenate([A, B])),
  stack: onPair('stack([A, B])', (A, B) => array.stack([A, B])),
  full: ['ones((n, n))', ({ n, dtype }) => array.ones([n, n], dtype)],
  constant: ['array of n numbers', ({ n, dtype }) => array.constant(Array(n).fill(2), [n], dtype)],
  eye: ['eye(n)', ({ n, dtype }) => array.eye(n, dtype)],
  diag: ['diag(v)', ({ v }) => array.diag(v)],
  withDiagonal: ['fill_diagonal(A, v)', ({ A, v }) => array.withDiagonal(A, v)],
  diagonal: onMatrix('diagonal(A)', array.diagonal),
  transpose: onMatrix('A.T', array.transpose),
  slice: onMatrix('A[1:]', (A) => array.slice(A, 0, 1)),
  select: onMatrix('A[1]', (A) => array.select(A, 0, 1)),
  expand: ['v[:, None]', ({ v }) => array.column(v)],
  weights: onMatrix("a layer's weights", (A) => A),
}

export interface PriceLine {
  operation: Listed
  numpy: string
  float32: number
  /** With A and B tagged symmetric. */
  symmetric: number
  float64: number
}

/** In FLOPs, for an `n` of 2 or more. */
export function priceList(n: number): PriceLine[] {
  return (Object.entries(EXAMPLES) as [Listed, Example][]).map(([operation, [numpy, make]]) => {
    const priceIn = (dtype: Operands['dtype'], tag = (x: Tensor): Tensor => x): number => {
      const program = trace({ width: n, depth: 2 }, (weights) => {
        const [A, B] = weights.map((W) => array.cast(W, dtype))
        return { output: make({ A: tag(A), B: tag(B), v: array.select(A, 0, 0), n, dtype }) }
      })
      // An operation with nothing to do, such as the transpose of a symmetric matrix, is never traced.
      const node = program.nodes.findLast(({ op }) => op === operation)
      return node ? price(node, operandsOf(program, node)) : 0
    }
    return {
      operation,
      numpy,
      float32: priceIn('float32'),
      symmetric: priceIn('float32', array.gram),
      float64: priceIn('float64'),
    }
  })
}
