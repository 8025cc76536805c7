/** One estimator's predictions for one MLP, against that MLP's truth. */
import { formatInteger, formatPercent, formatSeconds } from '../format'
import type { Charge, Round } from './rounds'
import type { Failure, MlpScore, TruthUncertainty } from './score-types'
import { drawSpread, spreadOf, traceOfSquare } from './spread'
import { dot, manyDegreesOfFreedom, mean, sum } from './statistics'

type Means = Float32Array | Float64Array

/** What a score needs of a ground truth. A dataset's has no groups. */
export interface Reference {
  /** [depth][width] in one array. */
  means: Means
  noiseFloors: number[]
  variances?: number[]
  /** Independent, equally precise estimates of the last layer. */
  groups?: Float64Array[]
}

/** The limit that a bill breaks, in the order in which the official harness checks. */
export function limitFailure({ flops, calls, effectiveCompute }: Charge, round: Round): Failure | null {
  const seconds = calls * round.secondsPerCall
  if (flops > round.flopBudget)
    return {
      reason: 'budget_exhausted',
      message: `it needs ${formatInteger(flops)} FLOPs, and the budget is ${formatInteger(round.flopBudget)}`,
    }
  if (round.residualLimitSeconds !== null && seconds > round.residualLimitSeconds)
    return {
      reason: 'residual_wall_time_exhausted',
      message: `its ${formatInteger(calls)} calls take an estimated ${formatSeconds(seconds)} of unmetered time, and the limit is ${formatSeconds(round.residualLimitSeconds)}`,
    }
  if (effectiveCompute > round.flopBudget)
    return {
      reason: 'combined_budget_exhausted',
      message: `its FLOPs and the estimated unmetered time of its calls come to ${formatPercent(effectiveCompute / round.flopBudget)} of the budget`,
    }
  return null
}

/** The harness fails an MLP for a NaN or an infinity in any layer, once it is cast to float32. */
export function nonFiniteFailure(prediction: Means, width: number): Failure | null {
  for (let index = 0; index < prediction.length; index++)
    if (!Number.isFinite(Math.fround(prediction[index])))
      return {
        reason: 'error',
        message: `it predicts ${Math.fround(prediction[index])} in layer ${Math.floor(index / width) + 1}`,
      }
  return null
}

/** Each layer's mean squared difference. */
export function layerMse(prediction: Means, truth: Means, width: number): number[] {
  const layers: number[] = []
  for (let start = 0; start < truth.length; start += width) {
    let total = 0
    for (let index = start; index < start + width; index++) total += (prediction[index] - truth[index]) ** 2
    layers.push(total / width)
  }
  return layers
}

/** For a truth of which only the noise floor is known. */
export function floorUncertainty(floor: number): TruthUncertainty {
  return { slope: 4 * floor, constant: 2 * floor ** 2, degreesOfFreedom: manyDegreesOfFreedom }
}

/**
 * With true error d and truth noise η of covariance Σ, the official MSE is |d − η|²/n, and its variance is
 * (4 dᵀΣd + 2 tr Σ²)/n². The groups estimate Σ. Without them, all the noise is taken to lie along d.
 */
function truthUncertainty(errors: Float64Array, { groups, noiseFloors }: Reference): TruthUncertainty {
  if (!groups) return floorUncertainty(noiseFloors.at(-1)!)
  const spread = spreadOf(groups)
  const length = dot(errors, errors)
  const along = length > 0 ? sum(spread.factors.map((factor) => dot(factor, errors) ** 2)) / length : 0
  return { slope: 4 * along, constant: 2 * traceOfSquare(spread), degreesOfFreedom: groups.length - 1 }
}

export interface Attempt {
  key: string
  name: string
  bill: Charge & { multiplier: number }
  /** One [depth][width] prediction for each repeat, or why there is none. */
  outcome: Means[] | Failure
}

/** An MLP that fails in any repeat is scored as the harness scores a failure: zeros, and no discount. */
export function scoreMlp({ key, name, bill, outcome }: Attempt, truth: Reference): MlpScore {
  const depth = truth.noiseFloors.length
  const width = truth.means.length / depth
  const failure = Array.isArray(outcome)
    ? (outcome.map((prediction) => nonFiniteFailure(prediction, width)).find(Boolean) ?? null)
    : outcome
  const predictions = failure ? [new Float32Array(depth * width)] : (outcome as Means[])
  const draws = predictions.map((prediction) => layerMse(prediction, truth.means, width))
  const last = (depth - 1) * width
  const errors = new Float64Array(width)
  for (const prediction of predictions)
    for (let neuron = 0; neuron < width; neuron++)
      errors[neuron] += (prediction[last + neuron] - truth.means[last + neuron]) / predictions.length
  const drawMse = draws.map((draw) => draw[depth - 1])
  const { slope, ...uncertainty } = truthUncertainty(errors, truth)
  // The truth's noise meets only the error that the draws have in common.
  const commonShare = dot(errors, errors) / width / mean(drawMse) || 0
  return {
    key,
    name,
    layerMse: truth.noiseFloors.map((_, layer) => mean(draws.map((draw) => draw[layer]))),
    layerFloor: truth.noiseFloors,
    layerVariance: truth.variances ?? null,
    drawMse,
    ...(predictions.length > 1 && {
      layerSpread: truth.noiseFloors.map((_, layer) =>
        drawSpread(predictions.map((prediction) => prediction.subarray(layer * width, (layer + 1) * width))),
      ),
    }),
    uncertainty: { ...uncertainty, slope: slope * commonShare },
    flops: bill.flops,
    calls: bill.calls,
    effectiveCompute: bill.effectiveCompute,
    multiplier: failure ? 1 : bill.multiplier,
    failure,
  }
}

export function officialScoreOf(mlp: MlpScore): number {
  return mlp.layerMse.at(-1)! * mlp.multiplier
}

/** A layer's MSE with the truth's noise taken out, where that is known. */
export function correctedMseOf({ layerMse, layerFloor }: MlpScore, layer = -1): number {
  return layerMse.at(layer)! - (layerFloor?.at(layer) ?? 0)
}

export function correctedScoreOf(mlp: MlpScore): number {
  return correctedMseOf(mlp) * mlp.multiplier
}
