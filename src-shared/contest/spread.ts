/** How independent estimates of one layer scatter: a truth's groups, or an estimator's draws. */
import type { DrawSpread } from './score-types'
import { dot, sum } from './statistics'

type Row = Float32Array | Float64Array

/** Σ is the covariance of the rows' mean, over the width. */
interface Spread {
  /** Σ is estimated by the sum of the outer products of these. */
  factors: Float64Array[]
  /** tr Σ: the MSE that the scatter gives the mean. */
  trace: number
}

export function meanRow(rows: readonly Row[]): Float64Array {
  const centre = new Float64Array(rows[0].length)
  for (const row of rows) for (let at = 0; at < centre.length; at++) centre[at] += row[at] / rows.length
  return centre
}

/** It takes two rows or more. */
export function spreadOf(rows: readonly Row[]): Spread {
  const centre = meanRow(rows)
  const scale = 1 / Math.sqrt(rows.length * (rows.length - 1) * centre.length)
  const factors = rows.map((row) => centre.map((value, at) => (row[at] - value) * scale))
  return { factors, trace: sum(factors.map((factor) => dot(factor, factor))) }
}

/** tr Σ², estimated without bias. It takes three rows or more. */
export function traceOfSquare({ factors, trace }: Spread): number {
  const freedom = factors.length - 1
  const plain = sum(factors.flatMap((left) => factors.map((right) => dot(left, right) ** 2)))
  return Math.max(0, ((plain - trace ** 2 / freedom) * freedom ** 2) / ((freedom - 1) * (freedom + 2)))
}

/** The work of counting directions grows with the square of the draws, and these few tell enough. */
const drawsForDirections = 8

/** `draws` holds one layer's prediction in each of two repeats or more. */
export function drawSpread(draws: readonly Row[]): DrawSpread {
  const all = spreadOf(draws)
  const variance = all.trace * draws.length
  if (draws.length < 3 || variance === 0) return { variance, directions: 1 }
  const few = draws.length > drawsForDirections ? spreadOf(draws.slice(0, drawsForDirections)) : all
  // (tr Σ)² / tr Σ², less what squaring an estimate of the trace adds.
  const directions = few.trace ** 2 / traceOfSquare(few) - 2 / (few.factors.length - 1) || 1
  return { variance, directions: Math.min(draws[0].length, Math.max(1, directions)) }
}
