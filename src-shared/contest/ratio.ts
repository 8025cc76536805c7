/**
 * The ratio of two mean scores, from the pairs of scores on the same MLPs. The contest ranks by the mean, and a
 * mean of squared errors is skewed: a few MLPs and unlucky draws make most of it, and a small suite often misses
 * them. No textbook interval keeps its level then, so this one takes in several. `npm run bench calibration`
 * measures its error rates.
 */
import type { Interval } from './score-types'
import {
  covarianceOfMeans,
  jackknifeError,
  mean,
  skewness,
  studentQuantile,
  sum,
  varianceOfMean,
} from './statistics'

/** Each array has an entry for each MLP. */
export interface Pairs {
  baseline: number[]
  challenger: number[]
  /** What was taken out of the scores for the truth's noise: the larger of the two. */
  floors: number[]
  /** The variance of a neuron, which sets the size of a draw's luck. Given where both draw, equally often. */
  variances?: number[]
}

export interface RatioTest {
  /** Null where it has no bound. */
  interval: Interval | null
  /** The sign of the challenger's score less the baseline's, or 0 where that is in doubt. */
  sign: number
  /** How many standard errors the two are apart. */
  distance: number
}

/** Each part's chance of missing, in units of alpha. */
const levels = { means: 0.7, meansOfAlikeDraws: 6, typical: 0.85 }
/** Fewer MLPs cannot show whether two estimators are equally subject to luck. */
const fewestToCompareLuck = 10
/**
 * A lognormal's mean lies half its log variance above its typical value. A slight imbalance between two such
 * variances is mostly chance, and a large one is understated by lucky draws.
 */
const luckWeight = 1.3

function testPositive({ baseline, challenger, variances }: Pairs, alpha: number): RatioTest {
  const count = baseline.length
  const quantile = (chance: number): number => studentQuantile(count - 1, chance)
  const without = (values: number[]): number[] => {
    const total = sum(values)
    return values.map((value) => Math.max(total - value, Number.EPSILON * total))
  }
  const ofMeans = Math.log(mean(challenger) / mean(baseline))
  const baselineWithout = without(baseline)
  const ofMeansWithout = without(challenger).map((total, index) => Math.log(total / baselineWithout[index]))

  const logs = challenger.map((score, index) => Math.log(score / baseline[index]))
  const typical = mean(logs)
  const typicalError = Math.sqrt(varianceOfMean(logs))
  const gapError = jackknifeError(ofMeansWithout.map((ratio, index) => ratio + logs[index] / (count - 1)))
  const isMeanTypical = Math.abs(ofMeans - typical) <= quantile(0.01) * gapError

  const ownError = jackknifeError(ofMeansWithout)

  const ends: number[] = []
  const takeIn = (centre: number, error: number, level: number): void => {
    const reach = quantile(level * alpha) * error
    ends.push(centre - reach, centre + reach)
  }
  if (isMeanTypical) takeIn(typical, typicalError, levels.typical)
  if (isMeanTypical && variances && count >= fewestToCompareLuck) {
    // Two estimators' skews cancel as far as their luck is equal, so the typical MLP can carry more of the weight.
    const luck = (scores: number[]): number =>
      count * varianceOfMean(scores.map((score, index) => Math.log(score / variances[index])))
    const [before, after] = [luck(baseline), luck(challenger)]
    const imbalance = Math.abs(after - before) / (after + before) || 0
    takeIn(typical + luckWeight * imbalance * (after - before), typicalError, levels.typical)
    takeIn(ofMeans, ownError, levels.meansOfAlikeDraws)
  } else {
    // The jackknife trusts the few MLPs that carry the mean. They could have varied as much as the others did.
    const concentration = (scores: number[]): number =>
      mean(scores.map((score) => score ** 2)) / mean(scores) ** 2
    const pooledError = typicalError * Math.sqrt((concentration(baseline) + concentration(challenger)) / 2)
    const meanError = Math.max(ownError, pooledError)
    // The first term of the Cornish-Fisher expansion of t. Leaving an MLP out moves the ratio against it.
    const z = studentQuantile(Infinity, alpha)
    const lean = (-skewness(ofMeansWithout) * (2 * z * z + 1) * meanError) / (6 * Math.sqrt(count))
    for (const centre of [ofMeans, ofMeans + lean]) takeIn(centre, meanError, levels.means)
  }
  const [lower, upper] = [Math.min(...ends), Math.max(...ends)]
  return {
    interval: Number.isFinite(Math.exp(upper - lower)) ? [Math.exp(lower), Math.exp(upper)] : null,
    sign: lower > 0 ? 1 : upper < 0 ? -1 : 0,
    distance: Math.abs(ofMeans) / ((upper - lower) / 2 / quantile(alpha)),
  }
}

const arePositive = ({ baseline, challenger }: Pairs): boolean =>
  [...baseline, ...challenger].every((score) => score > 0)

/** Fieller's interval, for scores so near the noise floor that some come out negative. */
function testSigned({ baseline, challenger, floors }: Pairs, alpha: number): RatioTest {
  const quantile = studentQuantile(baseline.length - 1, alpha)
  const term = (x: number[], y: number[]): number =>
    mean(x) * mean(y) - quantile ** 2 * covarianceOfMeans(x, y)
  const [a, b, c] = [term(baseline, baseline), term(baseline, challenger), term(challenger, challenger)]
  const root = Math.sqrt(Math.max(0, b * b - a * c))
  const differences = challenger.map((score, index) => score - baseline[index])
  const apart = Math.abs(mean(differences)) / Math.sqrt(varianceOfMean(differences))

  // It allows for no skew, so the gap must also show with the floor put back on both sides.
  const raise = (scores: number[]): number[] => scores.map((score, index) => score + floors[index])
  const raised = { baseline: raise(baseline), challenger: raise(challenger), floors }
  const check = arePositive(raised) ? testPositive(raised, alpha) : null
  const sign = apart > quantile ? (check?.sign ?? Math.sign(mean(differences))) : 0
  const ends = [Math.max(0, (b - root) / a), (b + root) / a, ...(sign === 0 ? [1] : [])]
  const isBounded = a > 0 && mean(baseline) > 0 && b + root > 0
  return {
    interval: isBounded ? [Math.min(...ends), Math.max(...ends)] : null,
    sign,
    distance: Math.min(apart, check?.distance ?? Infinity),
  }
}

/** `alpha` is the chance of naming a winner where there is none. */
export function testRatio(pairs: Pairs, alpha: number): RatioTest {
  if (pairs.baseline.length < 2) return { interval: null, sign: 0, distance: NaN }
  return arePositive(pairs) ? testPositive(pairs, alpha) : testSigned(pairs, alpha)
}
