/** Pools the MLPs' parts of their errors into shares. `npm run bench shares` measures the intervals' error rates. */
import type { Change, Explanation, LayerShare } from '#shared/api/explanation'
import type { Interval, MlpScore } from '#shared/contest/score-types'
import { jackknifeError, mean, studentQuantile, sum } from '#shared/contest/statistics'
import type { Carried } from './carry'

export interface Split extends Carried {
  score: MlpScore
  /** Each layer's mean squared true mean: the MSE of zeros. */
  sizes: number[]
}

/** Each array has an entry for each MLP. */
export function ratioOfSums(above: number[], below: number[]): { ratio: number; interval: Interval | null } {
  const [top, bottom] = [sum(above), sum(below)]
  const ratio = top / bottom
  if (below.length < 2 || below.some((each) => each >= bottom)) return { ratio, interval: null }
  const without = above.map((each, at) => (top - each) / (bottom - below[at]))
  const reach = studentQuantile(below.length - 1) * jackknifeError(without)
  return { ratio, interval: [ratio - reach, ratio + reach] }
}

/** A stored floor is good to about this share. */
const FLOOR_ERROR = 0.3

export const totalOf = ({ made }: Carried): number => made.at(-1)!

/** Whether the error stands clear of what the truth's noise alone could show. */
export function isResolved(splits: readonly Split[]): boolean {
  const variances = splits.map(
    ({ score }) => score.uncertainty!.constant + (FLOOR_ERROR * score.layerFloor!.at(-1)!) ** 2,
  )
  return sum(splits.map(totalOf)) > 2 * Math.sqrt(sum(variances))
}

/**
 * Whether each layer's means are ones that the last layer could have come from. Filler, such as zeros, errs by much
 * of the means' own size. A rough guess errs by far more than reaches the end.
 */
export function realLayers(splits: readonly Split[]): boolean[] {
  const mse = (layer: number): number => mean(splits.map(({ score }) => score.layerMse.at(layer)!))
  const relative = (layer: number): number => mse(layer) / mean(splits.map(({ sizes }) => sizes.at(layer)!))
  return splits[0].made.map((_, layer) => {
    const isFiller = relative(layer) > Math.max(0.2, 4 * relative(-1))
    return !isFiller && !(mse(layer) * mean(splits.map(({ survivals }) => survivals[layer])) > 100 * mse(-1))
  })
}

/** By layer, then by MLP. A real layer's part runs from the real layer before it. */
function partsOf(splits: readonly Carried[], isReal: readonly boolean[]): (number[] | null)[] {
  return isReal.map((real, layer) => {
    const before = isReal.slice(0, layer).lastIndexOf(true)
    return real ? splits.map(({ made }) => made[layer] - (made[before] ?? 0)) : null
  })
}

export function sharesOf(splits: readonly Split[]): (LayerShare | null)[] {
  const [totals, isKnown] = [splits.map(totalOf), isResolved(splits)]
  return partsOf(splits, realLayers(splits)).map((parts) => {
    if (!parts) return null
    const { ratio: share, interval } = ratioOfSums(parts, totals)
    return { mse: mean(parts), ...(isKnown ? { share, interval } : { share: null, interval: null }) }
  })
}

/** The shortest run of layers that makes half the error. */
export function halfOf(splits: readonly Split[]): Explanation['half'] {
  const ends = [0, ...realLayers(splits).flatMap((real, layer) => (real ? layer + 1 : []))]
  if (ends.length < 3 || !isResolved(splits)) return null
  const totals = splits.map(totalOf)
  const runs = ends.flatMap((before, at) =>
    ends.slice(at + 1).map((to) => {
      const parts = splits.map(({ made }) => made[to - 1] - (made[before - 1] ?? 0))
      return { from: before + 1, to, parts, share: sum(parts) / sum(totals) }
    }),
  )
  const [{ parts, ...run }] = runs
    .filter(({ share }) => share >= 0.5)
    .sort((a, b) => a.to - a.from - (b.to - b.from) || b.share - a.share)
  return { ...run, interval: ratioOfSums(parts, totals).interval }
}

/** Both are of the same MLPs, in the same order. */
export function changesOf(
  splits: readonly Split[],
  others: readonly Split[],
): { whole: Change; layers: (Change | null)[] } {
  const [own, other] = [realLayers(splits), realLayers(others)]
  const isReal = own.map((real, layer) => real && other[layer])
  const totals = others.map(totalOf)
  function changeOf(after: number[], before: number[]): Change {
    const differences = after.map((part, at) => part - before[at])
    const { ratio: change, interval } = ratioOfSums(differences, totals)
    return { change, interval }
  }
  const earlier = partsOf(others, isReal)
  return {
    whole: changeOf(splits.map(totalOf), totals),
    layers: partsOf(splits, isReal).map((parts, layer) => parts && changeOf(parts, earlier[layer]!)),
  }
}
