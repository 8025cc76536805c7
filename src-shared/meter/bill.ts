/** What a program costs in a round, with nothing run. */
import { operandsOf, type Program } from '../array/program'
import type { Charge, Round } from '../contest/rounds'
import { mean } from '../contest/statistics'
import { suppliedIn, type Spent } from './measured'
import { callsOf, price } from './prices'
import { scriptOf } from './script'

/** The share of the budget that is free: the score's multiplier never falls below it. */
export const FREE_SHARE = 0.1

type Sum = Omit<Charge, 'effectiveCompute'>

export interface Bill extends Charge {
  /** C/B. Above 1 the harness zeroes the prediction. */
  utilization: number
  multiplier: number
  /** An estimate: the calls at the grader's rate. */
  unmeteredSeconds: number
  /** What the bill rises by if the grader hands over float64 weights. Sizing to a budget leaves room for it. */
  castAllowance: number
  byBlock: (Charge & { block: string })[]
  byOperation: (Charge & { operation: string })[]
  /** The Python estimators. Each is in the figures above at its mean, or not at all if `mlps` is 0. */
  measured?: MeasuredPart[]
}

export interface MeasuredPart {
  block: string
  mlps: number
  /** On its cheapest MLP, and its dearest. */
  range: [Charge, Charge] | null
}

export function chargeOf({ flops, calls, outsideSeconds = 0 }: Sum & Partial<Spent>, round: Round): Charge {
  const { secondsPerCall, lambdaFlopsPerSecond: lambda } = round
  const time = calls * (secondsPerCall * lambda) + outsideSeconds * lambda
  return { flops, calls, effectiveCompute: flops + Math.round(time) }
}

function shareOf({ effectiveCompute }: Charge, round: Round): Pick<Bill, 'utilization' | 'multiplier'> {
  const utilization = effectiveCompute / round.flopBudget
  return { utilization, multiplier: Math.max(FREE_SHARE, utilization) }
}

function addTo(sum: Sum, flops: number, calls: number): void {
  sum.flops += flops
  sum.calls += calls
}

/** Of the program's own operations. */
export function tracedBill(program: Program, round: Round): Bill {
  const charge = (sum: Sum): Charge => chargeOf(sum, round)
  const sums = {
    total: { flops: 0, calls: 0 },
    byBlock: new Map<string, Sum>(),
    byOperation: new Map<string, Sum>(),
  }
  const sumFor = (table: Map<string, Sum>, key: string): Sum =>
    table.get(key) ?? table.set(key, { flops: 0, calls: 0 }).get(key)!
  const script = scriptOf(program)
  for (const node of script.nodes) {
    const calls = callsOf(node)
    if (node.setup || calls === 0) continue
    const flops = price(node, operandsOf(script, node))
    addTo(sums.total, flops, calls)
    addTo(sumFor(sums.byBlock, node.block), flops, calls)
    addTo(sumFor(sums.byOperation, node.op), flops, calls)
  }
  const total = charge(sums.total)
  return {
    ...total,
    ...shareOf(total, round),
    unmeteredSeconds: total.calls * round.secondsPerCall,
    castAllowance: 2 * program.width ** 2 * program.depth,
    byBlock: [...sums.byBlock].map(([block, sum]) => ({ block, ...charge(sum) })),
    byOperation: [...sums.byOperation].map(([operation, sum]) => ({ operation, ...charge(sum) })),
  }
}

/** A traced bill with what its Python estimators spent, on one MLP or on several. */
export function withMeasured(
  traced: Bill,
  round: Round,
  parts: readonly { block: string; spent: readonly Spent[] }[],
): Bill {
  return parts.reduce((before: Bill, { block, spent }): Bill => {
    const charges = spent
      .map((one) => chargeOf(one, round))
      .sort((a, b) => a.effectiveCompute - b.effectiveCompute)
    const range = charges.length > 0 ? ([charges[0], charges.at(-1)!] as [Charge, Charge]) : null
    const measured = [...(before.measured ?? []), { block, mlps: spent.length, range }]
    if (!range) return { ...before, measured }
    const over = (key: keyof Spent): number => mean(spent.map((one) => one[key]))
    const outsideSeconds = over('outsideSeconds')
    const own = chargeOf(
      { flops: Math.round(over('flops')), calls: Math.round(over('calls')), outsideSeconds },
      round,
    )
    const total = {
      flops: before.flops + own.flops,
      calls: before.calls + own.calls,
      effectiveCompute: before.effectiveCompute + own.effectiveCompute,
    }
    return {
      ...{ ...before, ...total, ...shareOf(total, round), measured },
      unmeteredSeconds: before.unmeteredSeconds + own.calls * round.secondsPerCall + outsideSeconds,
      byBlock: [{ block, ...own }, ...before.byBlock],
      byOperation: [{ operation: `${block} (measured)`, ...own }, ...before.byOperation],
    }
  }, traced)
}

/** With its Python estimators as they have been measured so far. */
export function bill(program: Program, round: Round, traced = tracedBill(program, round)): Bill {
  const parts = suppliedIn(program).map(({ block, supplier }) => ({ block, spent: supplier.spent() }))
  return withMeasured(traced, round, parts)
}

/** The first block whose bill is still unknown. */
export const unmeasuredIn = ({ measured }: Bill): string | undefined =>
  measured?.find(({ mlps }) => mlps === 0)?.block

/** The block that pays most. */
export function heaviest({ byBlock }: Bill, key: 'effectiveCompute' | 'calls'): string | undefined {
  return byBlock.toSorted((a, b) => b[key] - a[key])[0]?.block
}
