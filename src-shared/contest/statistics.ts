// @ts-expect-error jstat ships no types.
import jStat from 'jstat'

type Distribution = { inv(probability: number, ...degreesOfFreedom: number[]): number }
const { studentt, centralF } = jStat as Record<'studentt' | 'centralF', Distribution>

/** Stands for a variance that is known, where JSON has no Infinity. */
export const manyDegreesOfFreedom = 1e4

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length
}

/** The covariance of two sample means, estimated without bias. */
export function covarianceOfMeans(x: readonly number[], y: readonly number[]): number {
  const [xMean, yMean] = [mean(x), mean(y)]
  return mean(x.map((value, index) => (value - xMean) * (y[index] - yMean))) / (x.length - 1)
}

export function varianceOfMean(values: readonly number[]): number {
  return covarianceOfMeans(values, values)
}

export function skewness(values: readonly number[]): number {
  const centre = mean(values)
  const moment = (power: number): number => mean(values.map((value) => (value - centre) ** power))
  return moment(3) / moment(2) ** 1.5 || 0
}

/** From the estimates made with each item left out in turn. */
export function jackknifeError(estimates: readonly number[]): number {
  return Math.sqrt(varianceOfMean(estimates)) * (estimates.length - 1)
}

/** How many standard errors reach each side of an interval that misses with chance `alpha`. */
export function studentQuantile(degreesOfFreedom: number, alpha = 0.05): number {
  return studentt.inv(1 - alpha / 2, Math.min(degreesOfFreedom, manyDegreesOfFreedom))
}

/** What the ratio of two estimates of one variance passes with chance `alpha`. */
export function fisherQuantile(above: number, below: number, alpha: number): number {
  return centralF.inv(1 - alpha, ...[above, below].map((freedom) => Math.min(freedom, manyDegreesOfFreedom)))
}

export interface VarianceEstimate {
  variance: number
  degreesOfFreedom: number
}

/** The variance of a sum of independent terms, with Satterthwaite's degrees of freedom. */
export function addVariances(terms: readonly VarianceEstimate[]): VarianceEstimate {
  const variance = sum(terms.map((term) => term.variance))
  if (variance === 0) return { variance, degreesOfFreedom: manyDegreesOfFreedom }
  const spread = sum(terms.map((term) => (term.variance / variance) ** 2 / term.degreesOfFreedom))
  return { variance, degreesOfFreedom: 1 / spread }
}

export function dot(x: ArrayLike<number>, y: ArrayLike<number>): number {
  let total = 0
  for (let index = 0; index < x.length; index++) total += x[index] * y[index]
  return total
}
