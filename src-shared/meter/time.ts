/** Estimates of the time that an export takes. */
import { operandsOf, type Op, type Program } from '../array/program'
import type { Call } from './call'
import { isProduct, type CallGroup } from './call-groups'
import { graderLimits } from './limits'
import { heapChunks } from './memory'
import { callsOf, price } from './prices'
import { scriptOf } from './script'
import { strassenCost } from './strassen'
import { productsOf, workspaceCalls } from './workspaces'

export const SECONDS_PER_CALL = 0.36e-3

/** FLOPs a second, and for `smallest`, products. */
const RATES = { product: 70e9, other: 5e9, strassenProduct: 30e9, strassenSum: 1e9, smallest: 4e6 }

const PRODUCTS: ReadonlySet<Op> = new Set<Op>(['matmul', 'gram', 'sandwich'])

/** Wall time, from the rates that contestants have published. */
export function secondsFor(call: Call, flops: number): number {
  const strassen = call.fused?.kind === 'strassen' && strassenCost(call.fused.product)
  const working = strassen
    ? strassen.productFlops / RATES.strassenProduct +
      strassen.sumFlops / RATES.strassenSum +
      strassen.smallest / RATES.smallest
    : flops / (PRODUCTS.has(call.op) ? RATES.product : RATES.other)
  return working + callsOf(call) * SECONDS_PER_CALL
}

const graderSeconds: typeof price = (call, operands) => secondsFor(call, price(call, operands))

/** The same for a Python estimator, of which only the calls and the FLOPs are known. */
export function measuredGraderSeconds(calls: number, groups: readonly CallGroup[]): number {
  const working = groups.map((group) => group.flops / (isProduct(group) ? RATES.product : RATES.other))
  return working.reduce((total, seconds) => total + seconds, calls * SECONDS_PER_CALL)
}

/** Well above what a call leaves unmetered on a slow machine. More than this is the estimator's own work. */
export const SLOW_SECONDS_PER_CALL = 100e-6

export interface Tally {
  total: number
  /** The block with the largest part of it. */
  block?: string
}

/** A measure summed over some of an export's calls. */
export function tally(program: Program, counts: (call: Call) => boolean, measure: typeof price): Tally {
  const script = scriptOf(program)
  const parts = new Map<string, number>()
  for (const call of script.nodes.filter(counts))
    parts.set(call.block, (parts.get(call.block) ?? 0) + measure(call, operandsOf(script, call)))
  const ranked = [...parts].sort((a, b) => b[1] - a[1])
  return { total: ranked.reduce((total, [, part]) => total + part, 0), block: ranked[0]?.[0] }
}

/** On the grader, for one MLP. */
export const wallSeconds = (program: Program): Tally => tally(program, ({ setup }) => !setup, graderSeconds)

/** On the grader, from the start of the process. */
export function setupSeconds(program: Program): Tally {
  const { total, block } = tally(program, ({ setup }) => setup, graderSeconds)
  const calls = workspaceCalls(productsOf(scriptOf(program))) + heapChunks(program)
  return { total: graderLimits.importSeconds + total + calls * SECONDS_PER_CALL, block }
}

/** Fitted to `whest run` of `phase2-best` on an idle AMD Zen 5. */
const LOCAL_SECONDS_PER_CALL = 16e-6

/** In a local `whest run`, which counts flopscope's own records of each operation. It keeps none of an index or `.T`. */
export function localUnmeteredSeconds(program: Program): number {
  const isIndex = ({ op, fused }: Call): boolean =>
    fused
      ? fused.kind === 'index'
      : op === 'slice' || op === 'select' || op === 'expand' || op === 'transpose'
  return LOCAL_SECONDS_PER_CALL * tally(program, (call) => !call.setup && !isIndex(call), callsOf).total
}
