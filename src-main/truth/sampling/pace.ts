/** How long a point takes on this machine, in float32 alone and on two levels. */
import { secondsOf } from '../../runtime/stopwatch'
import type { Copy } from './copy'
import { batchRows, cpuBatchRows, pairsInBlock } from './forward'
import type { Rig } from './rig'

export interface Pace {
  exact: number
  /** `copySeconds` are those of one small batch. */
  twoLevels(copy: Copy, checkedShare: number, copySeconds: number): Promise<number>
}

/** How many of a piece's pairs of points go through both networks: whole blocks, and at least one. */
export function checkedPairs(pairs: number, checkedShare: number): number {
  return Math.min(pairs, pairsInBlock * Math.max(1, Math.round((pairs * checkedShare) / pairsInBlock)))
}

/** A CPU takes the same time for every batch, and the survey has timed one. */
export function cpuPace(exact: number): Pace {
  return {
    exact,
    twoLevels: async ({ variants }, checkedShare, copySeconds) =>
      ((1 + (variants - 1) * checkedShare) * copySeconds) / cpuBatchRows + checkedShare * exact,
  }
}

const gpuPaces = new WeakMap<Rig, { pairs: number; exact: number; twoLevels?: number }>()

/** A GPU shows its speed only on a large batch. That takes a while, so it is timed once for each shape. */
export async function gpuPace(
  rig: Rig,
  weights: readonly Float32Array[],
  first: Float32Array,
): Promise<Pace> {
  const exactSeconds = (pairs: number): Promise<number> =>
    secondsOf(() => rig.exactTotals(weights, first, 0, pairs))
  if (!gpuPaces.has(rig)) {
    const mostPairs = batchRows(rig.backend, Infinity, rig.design.dimension) / 2
    const latency = await exactSeconds(pairsInBlock)
    let [pairs, seconds] = [pairsInBlock, latency]
    while (pairs < mostPairs && seconds < Math.min(0.25, 20 * latency)) {
      pairs = Math.min(mostPairs, 4 * pairs)
      seconds = await exactSeconds(pairs)
    }
    gpuPaces.set(rig, { pairs, exact: seconds / (2 * pairs) })
  }
  const known = gpuPaces.get(rig)!
  const { pairs, exact } = known
  return {
    exact,
    twoLevels: async (copy, checkedShare) =>
      (known.twoLevels ??=
        ((await secondsOf(() => copy.totals(0, pairs, 0))) +
          (await exactSeconds(checkedPairs(pairs, checkedShare)))) /
        (2 * pairs)),
  }
}
