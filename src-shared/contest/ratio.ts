/** The ratio of two mean scores, from the pairs of scores on the same MLPs. */
import type { Interval } from './score-types'
import {
  covarianceOfMeans,
  jackknifeError,
  mean,
  skewness,
  studentQuantile,
  varianceOfMean,
} from './statistics'

export interface RatioTest {
  /** Null where it has no bound. */
  interval: Interval | null
  /** The sign of the challenger's score less the baseline's, or 0 where that is in doubt. */
  sign: number
  /** How many standard errors the two are apart. */
  distance: number
}

/**
 * The contest ranks by the mean score, so that is the ratio's subject, with the jackknife's interval. Over few
 * MLPs that interval is too narrow, because errors are skewed. So, unless the data show that the typical MLP
 * has another ratio than the mean, it is widened to take in the t interval of the MLPs' log ratios.
 * Where both estimators draw alike their skews cancel, and the log ratios can carry more of the weight.
 * Elsewhere it also reaches further on the side of the skew.
 */
function testPositive(
  baseline: number[],
  challenger: number[],
  alpha: number,
  drawAlike: boolean,
): RatioTest {
  const count = baseline.length
  const quantile = (chance: number): number => studentQuantile(count - 1, chance)
  const without = (values: number[]): number[] => {
    const total = mean(values) * count
    return values.map((value) => Math.max(total - value, Number.EPSILON * total))
  }
  const ofMeans = Math.log(mean(challenger) / mean(baseline))
  const baselineWithout = without(baseline)
  const ofMeansWithout = without(challenger).map((total, index) => Math.log(total / baselineWithout[index]))
  const meanError = jackknifeError(ofMeansWithout)

  const logs = challenger.map((score, index) => Math.log(score / baseline[index]))
  const typical = mean(logs)
  const typicalError = Math.sqrt(varianceOfMean(logs))
  const gapError = jackknifeError(ofMeansWithout.map((ratio, index) => ratio + logs[index] / (count - 1)))
  const agree = Math.abs(ofMeans - typical) <= quantile(0.01) * gapError

  const reach = quantile(agree && drawAlike ? 4 * alpha : alpha) * meanError
  const ends = [ofMeans - reach, ofMeans + reach]
  if (!drawAlike) {
    // The first term of the Cornish-Fisher expansion of t. Leaving an MLP out moves the ratio against it.
    const z = studentQuantile(Infinity, alpha)
    const lean = (-skewness(ofMeansWithout) * (2 * z * z + 1) * meanError) / (6 * Math.sqrt(count))
    ends.push(ends[0] + lean, ends[1] + lean)
  }
  // Log ratios are not quite normal either, so they get a margin.
  const typicalReach = quantile(0.8 * alpha) * typicalError
  if (agree) ends.push(typical - typicalReach, typical + typicalReach)
  const [lower, upper] = [Math.min(...ends), Math.max(...ends)]
  return {
    interval: Number.isFinite(Math.exp(upper - lower)) ? [Math.exp(lower), Math.exp(upper)] : null,
    sign: lower > 0 ? 1 : upper < 0 ? -1 : 0,
    distance: Math.abs(ofMeans) / ((upper - lower) / 2 / quantile(alpha)),
  }
}

/** Fieller's interval, for scores so near the noise floor that some come out negative. */
function testSigned(baseline: number[], challenger: number[], alpha: number): RatioTest {
  const quantile = studentQuantile(baseline.length - 1, alpha)
  const term = (x: number[], y: number[]): number =>
    mean(x) * mean(y) - quantile ** 2 * covarianceOfMeans(x, y)
  const [a, b, c] = [term(baseline, baseline), term(baseline, challenger), term(challenger, challenger)]
  const root = Math.sqrt(Math.max(0, b * b - a * c))
  const differences = challenger.map((score, index) => score - baseline[index])
  const distance = Math.abs(mean(differences)) / Math.sqrt(varianceOfMean(differences))
  const isBounded = a > 0 && mean(baseline) > 0 && b + root > 0
  return {
    interval: isBounded ? [Math.max(0, (b - root) / a), (b + root) / a] : null,
    sign: distance > quantile ? Math.sign(mean(differences)) : 0,
    distance,
  }
}

/** `alpha` is the chance of naming a winner where there is none. */
export function testRatio(
  baseline: number[],
  challenger: number[],
  alpha: number,
  drawAlike: boolean,
): RatioTest {
  if (baseline.length < 2) return { interval: null, sign: 0, distance: NaN }
  return [...baseline, ...challenger].every((score) => score > 0)
    ? testPositive(baseline, challenger, alpha, drawAlike)
    : testSigned(baseline, challenger, alpha)
}
