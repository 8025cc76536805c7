/** What a program costs in a round, with nothing run. */
import { operandsOf, type Program } from '../array/program'
import type { Charge, Round } from '../contest/rounds'
import { callsOf, price } from './prices'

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
}

export function chargeOf({ flops, calls }: Sum, round: Round): Charge {
  const flopsPerCall = round.secondsPerCall * round.lambdaFlopsPerSecond
  return { flops, calls, effectiveCompute: flops + Math.round(calls * flopsPerCall) }
}

export function bill(program: Program, round: Round): Bill {
  const charge = (sum: Sum): Charge => chargeOf(sum, round)
  const sums = {
    total: { flops: 0, calls: 0 },
    byBlock: new Map<string, Sum>(),
    byOperation: new Map<string, Sum>(),
  }
  const sumFor = (table: Map<string, Sum>, key: string): Sum =>
    table.get(key) ?? table.set(key, { flops: 0, calls: 0 }).get(key)!
  for (const node of program.nodes) {
    const operands = operandsOf(program, node)
    const [flops, calls] = [price(node, operands), callsOf(node, operands)]
    if (node.setup || calls === 0) continue
    for (const sum of [sums.total, sumFor(sums.byBlock, node.block), sumFor(sums.byOperation, node.op)]) {
      sum.flops += flops
      sum.calls += calls
    }
  }
  const total = charge(sums.total)
  const utilization = total.effectiveCompute / round.flopBudget
  return {
    ...total,
    utilization,
    multiplier: Math.max(FREE_SHARE, utilization),
    unmeteredSeconds: total.calls * round.secondsPerCall,
    castAllowance: 2 * program.width ** 2 * program.depth,
    byBlock: [...sums.byBlock].map(([block, sum]) => ({ block, ...charge(sum) })),
    byOperation: [...sums.byOperation].map(([operation, sum]) => ({ operation, ...charge(sum) })),
  }
}

/** The block that pays most. */
export function heaviest({ byBlock }: Bill, key: 'effectiveCompute' | 'calls'): string | undefined {
  return byBlock.toSorted((a, b) => b[key] - a[key])[0]?.block
}
