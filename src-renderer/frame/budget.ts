import { limitFailure } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { formatFactor } from '#shared/format'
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
