/** The 95% interval of a corrected score, on the MLPs that it was measured on. */
import { correctedScoreOf, officialScoreOf } from './mlp-score'
import type { Interval, MlpScore } from './score-types'
import { addVariances, mean, studentQuantile, sum, varianceOfMean, type VarianceEstimate } from './statistics'

/** How far an interval reaches below and above its estimate. */
interface Reach {
  below: number
  above: number
}

/**
 * The truth's noise moves a score s with variance slope × s + constant. The interval is every s from which
 * the estimate is a plausible reading, which leans upward when the estimate is near the noise floor.
 */
function truthReach(mlps: readonly MlpScore[], estimate: number): Reach {
  const official = sum(mlps.map(officialScoreOf))
  const terms = mlps.map((mlp) => {
    const weight = mlp.multiplier / mlps.length
    const share = official > 0 ? officialScoreOf(mlp) / official : 0
    const slope = weight * share * mlp.uncertainty!.slope
    const constant = weight ** 2 * mlp.uncertainty!.constant
    const variance = slope * Math.max(0, estimate) + constant
    return { slope, constant, variance, degreesOfFreedom: mlp.uncertainty!.degreesOfFreedom }
  })
  const { variance, degreesOfFreedom } = addVariances(terms)
  const squared = studentQuantile(degreesOfFreedom) ** 2
  const lean = (squared * sum(terms.map(({ slope }) => slope))) / 2
  const radius = Math.sqrt(lean ** 2 + squared * variance)
  return { below: radius - lean, above: radius + lean }
}

/** With one draw for each MLP, the spread between MLPs stands in for the spread between draws, and errs wide. */
export function drawVariance(mlps: readonly MlpScore[], random: boolean): VarianceEstimate {
  const scored = mlps.filter((mlp) => !mlp.failure)
  if (!random || scored.length === 0) return addVariances([])
  if (scored[0].drawMse.length > 1)
    return addVariances(
      scored.map(({ drawMse, multiplier }) => ({
        variance: varianceOfMean(drawMse) * (multiplier / mlps.length) ** 2,
        degreesOfFreedom: drawMse.length - 1,
      })),
    )
  if (scored.length === 1) return addVariances([])
  const variance = varianceOfMean(scored.map(correctedScoreOf)) * (scored.length / mlps.length) ** 2
  return { variance, degreesOfFreedom: scored.length - 1 }
}

/** At worst a score is one Gaussian error squared, which is below a thousandth of its mean 2.5% of the time. */
const mostLuck = 1000

/**
 * A mean of squared errors is skewed, so its interval is taken on a log scale. A few lucky draws also lie
 * close together, which hides the luck, so it reaches further above.
 */
function drawReach(mlps: readonly MlpScore[], random: boolean): Reach {
  const { variance, degreesOfFreedom } = drawVariance(mlps, random)
  if (variance === 0) return { below: 0, above: 0 }
  const size = mean(mlps.map(officialScoreOf))
  const error = Math.sqrt(variance) / size
  const quantile = studentQuantile(degreesOfFreedom)
  const lean = 2 / Math.sqrt(sum(mlps.map(({ drawMse }) => drawMse.length)))
  return {
    below: -size * Math.expm1(-quantile * error),
    above: size * Math.min(mostLuck, Math.expm1((quantile + lean) * error)),
  }
}

/** There is none where the truth's noise is unknown. */
export function scoreInterval(
  mlps: readonly MlpScore[],
  random: boolean,
): { interval: Interval | null; resolved: boolean } {
  if (!mlps.every((mlp) => mlp.uncertainty)) return { interval: null, resolved: true }
  const estimate = mean(mlps.map(correctedScoreOf))
  const truth = truthReach(mlps, estimate)
  const draws = drawReach(mlps, random)
  // No score is negative, so neither end is, whatever the estimate.
  const lower = Math.max(0, estimate - Math.hypot(truth.below, draws.below))
  const upper = Math.max(0, estimate) + Math.hypot(truth.above, draws.above)
  return { interval: [lower, upper], resolved: estimate > truth.below || truth.below === 0 }
}

/** The variance that the truth's noise gives a corrected score, where that noise is known. */
export function truthVariance(mlps: readonly MlpScore[]): number {
  const variances = mlps.map((mlp) => {
    const { slope, constant } = mlp.uncertainty!
    return slope * Math.max(0, correctedScoreOf(mlp)) * mlp.multiplier + constant * mlp.multiplier ** 2
  })
  return mean(variances) / mlps.length
}
