/**
 * How many neurons each stage of each layer works on. The counts are static, so the bill is the same for every
 * MLP: a cutoff on alpha becomes the share of neurons that is expected to pass it.
 */
import { abs, argsort, negative, type Tensor } from '../../../array'
import { shareBeyond } from '../../selection'
import type { Cutoffs } from '../settings'
import type { Span } from '../../spans'

/** Neurons are in falling order of alpha, or at the last layer in rising order of |alpha|. */
export interface LayerPlan {
  /** Those with pair terms and a column in every leg. The rest have only a mean and a variance. */
  columns: number
  /** Those whose gate passes the legs on. */
  live: number
  hubs: Span
  sliceRows: Span
  coreRows: number
  coreColumns: number
  isSorted: boolean
}

/** Counts are multiples of a 32nd of the width, which five levels of Strassen's method divide evenly. */
const STEPS = 32

export function countOf(share: number, width: number): number {
  const step = Math.ceil(width / STEPS)
  return Math.min(width, step * Math.round((share * width) / step))
}

export function planOf(layer: number, width: number, depth: number, cutoffs?: Cutoffs): LayerPlan {
  const all = { start: 0, stop: width }
  const whole = {
    columns: width,
    live: width,
    hubs: all,
    sliceRows: all,
    coreRows: width,
    coreColumns: width,
  }
  if (!cutoffs || layer === 0) return { ...whole, isSorted: false }

  const narrowing = cutoffs.taper * (1 - layer / (depth - 1))
  const share = (cutoff: number): number => 1 - shareBeyond(cutoff - narrowing, layer)
  const count = (kept: number, most = width): number => Math.min(most, Math.max(2, countOf(kept, width)))
  if (layer === depth - 1) {
    const columns = count(2 * share(cutoffs.lastColumns) - 1)
    const sliceRows = { start: 0, stop: count(2 * share(cutoffs.lastSliceRows) - 1, columns) }
    const rest = { live: columns, hubs: sliceRows, coreRows: columns, coreColumns: columns }
    return { columns, sliceRows, ...rest, isSorted: true }
  }

  const band = (on: number, dead: number, most: number): Span => {
    const stop = count(share(dead), most)
    return { start: Math.max(0, Math.min(countOf(1 - share(on), width), stop - 2)), stop }
  }
  const columns = count(share(cutoffs.columns))
  const live = count(share(cutoffs.live), columns)
  const plan = {
    columns,
    live,
    hubs: band(cutoffs.onHubs, cutoffs.deadHubs, live),
    sliceRows: band(cutoffs.onSliceRows, cutoffs.deadSliceRows, columns),
    coreRows: count(share(cutoffs.coreRows), live),
    coreColumns: count(share(cutoffs.coreColumns), columns),
  }
  return { ...plan, isSorted: true }
}

export const orderOf = (mu: Tensor, { isSorted }: LayerPlan, isLast: boolean): Tensor | undefined =>
  isSorted ? argsort(isLast ? abs(mu) : negative(mu)) : undefined
