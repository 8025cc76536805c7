/** How a mean over MLPs grows with a size: a straight line through their logarithms. */
import type { Interval } from './score-types'
import { addVariances, dot, jackknifeError, mean, studentQuantile, sum, varianceOfMean } from './statistics'

export interface PowerLaw {
  /** The mean is about `factor` × size ^ `exponent`. */
  exponent: number
  factor: number
  /** Of the exponent over these sizes, had there been any number of MLPs. Null with one MLP. */
  interval: Interval | null
  /** The points curve by more than chance, so the exponent says little of other sizes. */
  bends: boolean
}

export interface Sized {
  size: number
  /** One for each MLP. Their mean must be positive. */
  values: number[]
}

/** A few MLPs often miss the large errors that make most of a mean, so these chances are lower than 5%. */
const levels = { exponent: 0.025, bend: 0.01 }
/** In the logarithm. A curve that strays less from its line is not worth a warning. */
const leastBend = 0.05

const centred = (values: number[]): number[] => values.map((value) => value - mean(values))

/** Of the logarithm of a mean: by the jackknife, or as for lognormal values, whose small ones warn of large ones unseen. */
function varianceOfLogMean(values: number[]): number {
  const [count, total] = [values.length, sum(values)]
  // Near the noise floor, a value or a sum of some may be negative.
  const logOf = (value: number, usual: number): number => Math.log(Math.max(value, usual / 30))
  const spread = count * varianceOfMean(values.map((value) => logOf(value, total / count)))
  const jackknife = jackknifeError(values.map((value) => logOf(total - value, total)))
  return Math.max(jackknife ** 2, spread / count + spread ** 2 / (2 * (count - 1)))
}

/** Null with fewer than two sizes. */
export function powerLaw(points: readonly Sized[]): PowerLaw | null {
  if (new Set(points.map(({ size }) => size)).size < 2) return null
  const logSizes = points.map(({ size }) => Math.log(size))
  const logMeans = points.map(({ values }) => Math.log(mean(values)))

  /** The least-squares multiple of `shape` in the logarithms, and how far chance may have moved it. */
  function along(shape: number[], alpha: number): { amount: number; reach: number } {
    const weights = shape.map((value) => value / dot(shape, shape))
    const { variance, degreesOfFreedom } = addVariances(
      points.map(({ values }, at) => ({
        variance: weights[at] ** 2 * varianceOfLogMean(values),
        degreesOfFreedom: values.length - 1,
      })),
    )
    const reach = Number.isFinite(variance)
      ? studentQuantile(degreesOfFreedom, alpha) * Math.sqrt(variance)
      : NaN
    return { amount: dot(weights, logMeans), reach }
  }

  const line = centred(logSizes)
  const { amount: exponent, reach } = along(line, levels.exponent)
  const squares = centred(line.map((value) => value ** 2))
  const parabola = squares.map((value, at) => value - (line[at] * dot(squares, line)) / dot(line, line))
  const bend = points.length > 2 && along(parabola, levels.bend)
  return {
    exponent,
    factor: Math.exp(mean(logMeans) - exponent * mean(logSizes)),
    interval: Number.isNaN(reach) ? null : [exponent - reach, exponent + reach],
    bends:
      bend &&
      Math.abs(bend.amount) > bend.reach &&
      parabola.some((value) => Math.abs(value * bend.amount) > leastBend),
  }
}
