/** What a program costs in a round, with nothing run. */
import type { Node, Program } from '../array/program'
import type { Round } from '../contest/rounds'
import { callsOf, price } from './prices'

/** The share of the budget that is free: the score's multiplier never falls below it. */
export const FREE_SHARE = 0.1

export interface Charge {
  /** Exactly what flopscope meters. */
  flops: number
  calls: number
  /** C: the FLOPs plus, where the round bills unmetered time, an estimate of it from the calls. */
  effectiveCompute: number
}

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

export function bill(program: Program, round: Round): Bill {
  const flopsPerCall = round.secondsPerCall * round.lambdaFlopsPerSecond
  const charge = (flops: number, calls: number): Charge => ({
    flops,
    calls,
    effectiveCompute: flops + Math.round(calls * flopsPerCall),
  })
  const billed = program.nodes.filter((node) => !node.setup && callsOf(node) > 0)
  const prices = billed.map((node) =>
    price(
      node,
      node.inputs.map((input) => program.nodes[input]),
    ),
  )
  const split = (keyOf: (node: Node) => string): [string, Charge][] => {
    const sums = new Map<string, { flops: number; calls: number }>()
    billed.forEach((node, index) => {
      const { flops, calls } = sums.get(keyOf(node)) ?? { flops: 0, calls: 0 }
      sums.set(keyOf(node), { flops: flops + prices[index], calls: calls + callsOf(node) })
    })
    return [...sums].map(([key, { flops, calls }]) => [key, charge(flops, calls)])
  }
  const total = split(() => '')[0]?.[1] ?? charge(0, 0)
  const utilization = total.effectiveCompute / round.flopBudget
  return {
    ...total,
    utilization,
    multiplier: Math.max(FREE_SHARE, utilization),
    unmeteredSeconds: total.calls * round.secondsPerCall,
    castAllowance: 2 * program.width ** 2 * program.depth,
    byBlock: split((node) => node.block).map(([block, part]) => ({ block, ...part })),
    byOperation: split((node) => node.op).map(([operation, part]) => ({ operation, ...part })),
  }
}
