/** Which part of an error is bias, which a correction can remove, and which is the luck of the draws. */
import type { LayerSplit, MlpScore } from './score-types'
import { meanRow } from './spread'
import {
  addVariances,
  dot,
  fisherQuantile,
  manyDegreesOfFreedom,
  mean,
  studentQuantile,
  varianceOfMean,
} from './statistics'

/** A layer's chance of showing a bias that is not there. It is small because many are looked at, and few draws understate luck. */
const falseClaims = 0.003

/** Null unless every MLP that did not fail has repeats of a random estimator. */
export function splitByLayer(all: readonly MlpScore[]): LayerSplit[] | null {
  const mlps = all.filter((mlp) => !mlp.failure)
  if (mlps.length === 0 || !mlps.every((mlp) => mlp.layerSpread && mlp.layerFloor)) return null
  const repeats = mlps[0].drawMse.length
  return mlps[0].layerMse.map((_, layer) => {
    const spreads = mlps.map((mlp) => mlp.layerSpread![layer])
    const floors = mlps.map((mlp) => mlp.layerFloor![layer])
    const variance = mean(spreads.map((spread) => spread.variance))
    // With no bias, the error of the draws' mean over this noise has Fisher's distribution.
    const noise = addVariances([
      ...spreads.map((spread) => ({
        variance: spread.variance / repeats,
        degreesOfFreedom: spread.directions,
      })),
      ...floors.map((floor) => ({ variance: floor, degreesOfFreedom: 1 })),
    ])
    const { degreesOfFreedom: directions } = noise
    const most = fisherQuantile(directions, directions * (repeats - 1), falseClaims)
    return {
      biasSquared: mean(mlps.map((mlp) => mlp.layerMse[layer])) - mean(floors) - variance,
      variance,
      luck: ((most - 1) * noise.variance) / mlps.length,
    }
  })
}

export interface BestScale {
  /** The factor that takes the bias along the true means out of a prediction. */
  scale: number
  /** The share of one draw's squared error that goes with it. */
  removed: number
}

/**
 * `draws` holds one layer's prediction in each repeat, or the one of an estimator with no luck. Null where luck
 * and the truth's noise could explain what a scale would remove.
 */
export function bestScale(
  truth: Float64Array,
  draws: readonly Float64Array[],
  floor: number,
): BestScale | null {
  const power = dot(truth, truth)
  const gains = draws.map((draw) => dot(draw, truth) / power)
  const doubt = addVariances([
    // At worst, all the truth's noise lies along its means.
    { variance: (floor * truth.length) / power, degreesOfFreedom: manyDegreesOfFreedom },
    ...(draws.length > 1 ? [{ variance: varianceOfMean(gains), degreesOfFreedom: draws.length - 1 }] : []),
  ])
  const reach = studentQuantile(doubt.degreesOfFreedom, falseClaims) * Math.sqrt(doubt.variance)
  const centre = meanRow(draws)
  const scale = dot(centre, truth) / dot(centre, centre)
  if (!(Math.abs(mean(gains) - 1) > reach) || !Number.isFinite(scale)) return null
  const errorAt = (factor: number): number =>
    mean(draws.map((draw) => draw.reduce((total, value, at) => total + (factor * value - truth[at]) ** 2, 0)))
  return { scale, removed: Math.max(0, 1 - errorAt(scale) / errorAt(1)) }
}
