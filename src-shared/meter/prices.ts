/** What flopscope charges for each operation. */
import {
  ARITHMETIC_OPS,
  COMPARISON_OPS,
  dispatch,
  sameRule,
  sizeOf,
  type ArrayType,
  type Node,
  type OpTable,
} from '../array/program'
import type { Call } from './call'
import { strassenCost } from './strassen'

/** The release whose meter this price list is tested against. */
export const FLOPSCOPE_VERSION = '0.12.4'

type Operands = readonly ArrayType[]

const triangle = (n: number): number => (n * (n + 1)) / 2
const elements = ({ shape }: ArrayType): number => sizeOf(shape)
const distinct = (x: ArrayType): number => (x.symmetric ? triangle(x.shape[0]) : elements(x))
const dotProducts = (count: number, length: number): number => count * (2 * length - 1)
const side = ({ shape }: ArrayType): number => shape[0]
const checking = (x: ArrayType): number => 7 * elements(x) - 1

/** In float32 FLOPs. */
const COUNTS: OpTable<[operands: Operands], number> = {
  ...sameRule(
    ['weights', 'input', 'scalar', 'transpose', 'slice', 'select', 'expand', 'diagonal', 'part'],
    () => 0,
  ),
  ...sameRule(['negative', 'abs', 'sign', 'square', 'sqrt', ...ARITHMETIC_OPS, ...COMPARISON_OPS], distinct),
  ...sameRule(['exp', 'log', 'arcsin', 'tanh', 'arcsinh'], (node: ArrayType) => 16 * distinct(node)),
  ...sameRule(['constant', 'cast', 'reshape', 'concatenate', 'stack'], elements),
  ...sameRule(['where', 'take'], (node: ArrayType) => 4 * elements(node)),
  ...sameRule(['eye', 'diag', 'withDiagonal'], side),
  ...sameRule(['sum', 'max'], (node: ArrayType, [x]: Operands) =>
    Math.max(1, (node.shape.length === 0 ? distinct(x) : elements(x)) - elements(node)),
  ),
  mean: (node, [x]) => (node.shape.length === 0 ? distinct(x) : elements(x)),
  full: (node) => (node.attributes.value === 0 ? 0 : elements(node)),
  normal: (node) => 16 * elements(node),
  normCdf: (node) => 48 * elements(node),
  normPdf: (node) => 27 * elements(node),

  matmul: (node, [a]) => dotProducts(distinct(node), a.shape.at(-1)!),
  outer: distinct,
  gram: (node, [x]) => dotProducts(distinct(node), side(x)),
  sandwich: (node, [s, w]) => dotProducts(elements(w) + distinct(node), side(s)),
  asSymmetric: checking,

  argsort: (node) => 4 * side(node) * Math.max(1, Math.ceil(Math.log2(side(node)))),
  cholesky: (node) => Math.max(1, Math.floor(side(node) ** 3 / 3)),
  solve: (node) => Math.floor((2 * side(node) ** 3) / 3) + 2 * side(node) * elements(node),
  qr: ({ shape: [m, n] }) => 2 * (2 * m * n * n - Math.floor((2 * n ** 3) / 3)),
  eigh: (node) => 9 * side(node) ** 3,
}

const isWide = ({ dtype }: ArrayType): boolean => dtype === 'float64' || dtype === 'int64'

/** Work on 64-bit values costs double. Indices, read or written, do not count as values. */
function rate(node: Node, operands: Operands): number {
  const isWritten = node.op !== 'argsort' && isWide(node)
  return isWritten || (node.op !== 'take' && operands.some(isWide)) ? 2 : 1
}

export function price(call: Call, operands: Operands): number {
  const { fused } = call
  if (fused?.kind === 'einsum') return fused.flops
  if (fused?.kind !== 'strassen') return dispatch(COUNTS, call, operands) * rate(call, operands)
  const { productFlops, sumFlops } = strassenCost(fused.product)
  return (productFlops + sumFlops + (call.op === 'gram' ? checking(call) : 0)) * rate(call, operands)
}

/** How many requests it makes of the grader's array server. A free view is one, and so is a matrix's no-op cast. */
export function callsOf({ op, fused }: Call): number {
  // A Gram matrix also needs its operand transposed, and its tag.
  if (fused?.kind === 'strassen') return strassenCost(fused.product).calls + (op === 'gram' ? 2 : 0)
  return op === 'scalar' || op === 'part' || op === 'input' || fused?.kind === 'view' ? 0 : 1
}
