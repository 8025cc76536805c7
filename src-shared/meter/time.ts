/** An estimate of the grader's wall time, from the rates that contestants have published. */
import type { ArrayType, Node, Op } from '../array/program'
import { callsOf, price } from './prices'
import { markedCost } from './strassen'

const SECONDS_PER_CALL = 0.36e-3

/** FLOPs a second. Strassen's two give 0.13 s for a 1024³ product at five levels, and 0.19 s at six. */
const RATES = { product: 70e9, other: 5e9, strassenProduct: 30e9, strassenSum: 1e9 }

const PRODUCTS: ReadonlySet<Op> = new Set<Op>(['matmul', 'gram', 'sandwich'])

export function graderSeconds(node: Node, operands: readonly ArrayType[]): number {
  const strassen = markedCost(node, operands)
  const working = strassen
    ? strassen.productFlops / RATES.strassenProduct + strassen.sumFlops / RATES.strassenSum
    : price(node, operands) / (PRODUCTS.has(node.op) ? RATES.product : RATES.other)
  return working + callsOf(node, operands) * SECONDS_PER_CALL
}
