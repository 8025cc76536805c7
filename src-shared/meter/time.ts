/** Estimates of the time that an export takes. */
import { VIEW_OPS, bytesOf, type ArrayType, type Node, type Op } from '../array/program'
import { isProduct, type CallGroup } from './call-groups'
import { LARGE_BYTES } from './memory'
import { callsOf, price } from './prices'
import { markedCost } from './strassen'

const SECONDS_PER_CALL = 0.36e-3

/** FLOPs a second. Strassen's two give 0.13 s for a 1024³ product at five levels, and 0.19 s at six. */
const RATES = { product: 70e9, other: 5e9, strassenProduct: 30e9, strassenSum: 1e9 }

const PRODUCTS: ReadonlySet<Op> = new Set<Op>(['matmul', 'gram', 'sandwich'])

/** Wall time, from the rates that contestants have published. */
export function graderSeconds(node: Node, operands: readonly ArrayType[]): number {
  const strassen = markedCost(node, operands)
  const working = strassen
    ? strassen.productFlops / RATES.strassenProduct + strassen.sumFlops / RATES.strassenSum
    : price(node, operands) / (PRODUCTS.has(node.op) ? RATES.product : RATES.other)
  return working + callsOf(node, operands) * SECONDS_PER_CALL
}

/** The same for a Python estimator, of which only the calls and the FLOPs are known. */
export function measuredGraderSeconds(calls: number, groups: readonly CallGroup[]): number {
  const working = groups.map((group) => group.flops / (isProduct(group) ? RATES.product : RATES.other))
  return working.reduce((total, seconds) => total + seconds, calls * SECONDS_PER_CALL)
}

/** Well above what a call leaves unmetered on a slow machine. More than this is the estimator's own work. */
export const SLOW_SECONDS_PER_CALL = 100e-6

/** Fitted to `whest run` of two chains on an AMD Zen 5. */
const LOCAL_SECONDS = { perCall: 13e-6, perLargeByte: 4e-12 }

/** Unmetered time in a local `whest run`, which unlike the grader also counts the freeing of arrays. */
export function localUnmeteredSeconds(node: Node, operands: readonly ArrayType[]): number {
  const freed = VIEW_OPS.has(node.op) || bytesOf(node) < LARGE_BYTES ? 0 : bytesOf(node)
  return callsOf(node, operands) * LOCAL_SECONDS.perCall + freed * LOCAL_SECONDS.perLargeByte
}
