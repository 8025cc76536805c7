import { limitFailure } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { formatCount, formatFactor, formatPercent } from '#shared/format'
import { FREE_SHARE, type Bill } from '#shared/meter/bill'

/** Where the official command line starts to warn. */
const TIGHT_SHARE = 0.8
/** Good designs sit near 10%, so the free tenth gets this much of the meter's length. */
export const FREE_LENGTH = 0.36

export interface Zone {
  name: 'free' | 'taxed' | 'tight' | 'over'
  short: string
  long: string
}

/** How far the meter is filled. It is linear on each side of the 10% mark. */
export function meterLength(utilization: number): number {
  if (utilization <= FREE_SHARE) return (utilization / FREE_SHARE) * FREE_LENGTH
  return Math.min(1, FREE_LENGTH + ((utilization - FREE_SHARE) / (1 - FREE_SHARE)) * (1 - FREE_LENGTH))
}

export function zoneOf(bill: Bill, round: Round): Zone {
  const { utilization } = bill
  if (utilization > 1) {
    const long = 'Over budget: the grader zeroes the predictions, and gives no discount.'
    return { name: 'over', short: 'Over budget: predictions get zeroed', long }
  }
  const failure = limitFailure(bill, round)
  if (failure?.reason === 'residual_wall_time_exhausted') {
    const long = `The grader would zero the predictions: ${failure.message}.`
    return { name: 'over', short: 'Too many calls: predictions get zeroed', long }
  }
  if (utilization <= FREE_SHARE) {
    const long = 'The first 10% of the budget is free: spending less than that earns nothing more.'
    return { name: 'free', short: 'Free: under 10% earns nothing more', long }
  }
  const tax = `${formatFactor(utilization / FREE_SHARE)}×`
  const long = `Past 10% the score grows with the cost: it is ${tax} what the same error would score at 10%.`
  return utilization < TIGHT_SHARE
    ? { name: 'taxed', short: `Taxed: the score is ${tax} that at 10%`, long }
    : { name: 'tight', short: `Near the limit, and taxed ${tax}`, long }
}

/** The whole bill's C/B with each Python estimator on its cheapest MLP, and on its dearest. */
function sharesOf({ measured = [], byBlock, effectiveCompute }: Bill, { flopBudget }: Round): string[] {
  const paid = (id: string): number => byBlock.find(({ block }) => block === id)!.effectiveCompute
  const at = (end: 0 | 1): number =>
    measured.reduce(
      (total, { block, range }) => total + range![end].effectiveCompute - paid(block),
      effectiveCompute,
    )
  return [...new Set([at(0), at(1)].map((compute) => formatPercent(compute / flopBudget)))]
}

export function measuredRange(bill: Bill, round: Round): string | undefined {
  if (!bill.measured) return undefined
  const shares = sharesOf(bill, round)
  return shares.length > 1 ? `Measured, ${shares.join(' to ')}` : 'Measured'
}

export function measuredText(bill: Bill, round: Round): string {
  const shares = sharesOf(bill, round)
  const spread = shares.length > 1 ? `from ${shares.join(' to ')} of the budget` : `${shares[0]} on each`
  return `Measured by running the Python estimator. This is the mean over ${formatCount(bill.measured![0].mlps, 'MLP')}: ${spread}. Each MLP is scored on its own bill.`
}
