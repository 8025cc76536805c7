/** A dataset row as ground truth. */
import type { Reference } from '#shared/contest/mlp-score'
import { dot } from '#shared/contest/statistics'
import type { DatasetRow } from './load'

/**
 * A row states the variance of the last layer alone. For the others, which only charts use, take a wide
 * network's share of squared mean in the second moment, c ↦ (√(1 − c²) + (π − arccos c) c) / π from c = 0,
 * and bend the result to meet the stated value.
 */
function layerVariances(means: Float32Array, width: number, finalVariance: number): number[] {
  const depth = means.length / width
  let share = 0
  const guesses = Array.from({ length: depth }, (_, layer) => {
    share = (Math.sqrt(1 - share ** 2) + (Math.PI - Math.acos(share)) * share) / Math.PI
    const row = Float64Array.from(means.subarray(layer * width, (layer + 1) * width))
    return ((dot(row, row) / width) * (1 - share)) / share
  })
  const bend = guesses[depth - 1] > 0 ? finalVariance / guesses[depth - 1] : 1
  return guesses.map((guess, layer) => guess * bend ** (layer / (depth - 1))).with(-1, finalVariance)
}

export function referenceOf({ mlp, means, finalVariance, samples }: DatasetRow): Reference | undefined {
  if (!means) return undefined
  const variances = layerVariances(means, mlp.width, finalVariance)
  return { means, variances, noiseFloors: variances.map((variance) => variance / samples) }
}
