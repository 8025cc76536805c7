/**
 * A swapped pipeline's error, without the noise of the sample that it was given. It runs once on each half of the
 * sample. The halves' average has the error and some noise, and half their difference has as much noise alone.
 */
import type { SwapCell } from '#shared/api/explanation'
import { dot, sum } from '#shared/contest/statistics'
import type { Data } from '../../backends/backend'
import { ratioOfSums } from './shares'

/** Of the last layer's means, one for each half. */
type Halves = readonly Data[]

/**
 * Mean products of four vectors. Of the outputs: u, their average less the truth, and d, half their difference.
 * Of the sample's own last layer: p and q, the same.
 */
export type Products = [uu: number, up: number, pp: number, dd: number, dq: number, qq: number]

export function productsOf(outputs: Halves, sampled: Halves, truth: Data): Products {
  const parts = ([first, second]: Halves): Float64Array[] => [
    Float64Array.from(truth, (mean, at) => (first[at] + second[at]) / 2 - mean),
    Float64Array.from(truth, (_, at) => (first[at] - second[at]) / 2),
  ]
  const [[u, d], [p, q]] = [parts(outputs), parts(sampled)]
  const products = [dot(u, u), dot(u, p), dot(p, p), dot(d, d), dot(d, q), dot(q, q)]
  return products.map((product) => product / truth.length) as Products
}

/** One MLP's. */
export interface Measured {
  products: Products
  /** The last layer's MSE with no swap, and the noise floor that was taken out of it. */
  mse: number
  floor: number
}

interface Judged {
  mse: number
  noise: number
}

/**
 * The noise that a sampled value brings is partly that of the same sample's last layer. So the output is judged
 * against the truth moved towards that last layer, as far as leaves the least noise.
 */
function judgeSampled(mlps: readonly Measured[]): Judged[] {
  const total = (at: number): number => sum(mlps.map(({ products }) => products[at]))
  const trust = total(4) / total(5) || 0
  return mlps.map(({ products: [uu, up, pp, dd, dq, qq], floor }) => {
    const noise = dd - 2 * trust * dq + trust ** 2 * qq
    return { noise, mse: uu - 2 * trust * up + trust ** 2 * pp - noise - (1 - trust) ** 2 * floor }
  })
}

/** The stored truth gave the value and judges the output. The halves only mimic its noise, to show how much cancels. */
function judgeStored({ products: [uu, , , dd, dq], floor }: Measured): Judged {
  const noise = floor + dd - 2 * dq
  return { mse: uu - noise, noise: Math.max(0, noise) }
}

/** A ratio that is known this closely is worth reading, though it may be 1. */
const CLOSE = 0.15

export function cellOf(mlps: readonly Measured[], isStored: boolean): Omit<SwapCell, 'value' | 'layer'> {
  if (!mlps.every(({ products }) => products.every(Number.isFinite)))
    return { ratio: null, interval: null, noise: 0, isResolved: false }
  const judged = isStored ? mlps.map(judgeStored) : judgeSampled(mlps)
  const before = mlps.map(({ mse }) => mse)
  const { ratio, interval } = ratioOfSums(
    judged.map(({ mse }) => mse),
    before,
  )
  const noise = sum(judged.map((each) => each.noise)) / sum(before)
  const isClear =
    interval !== null && (Math.abs(ratio - 1) > interval[1] - ratio || interval[1] - ratio < CLOSE)
  // At worst, all the noise lies along what error is left.
  const worst = 2 * Math.sqrt((4 * Math.max(0, ratio) * noise + 4 * noise ** 2) / mlps.length)
  return {
    ratio: Math.max(0, ratio),
    interval: interval && [Math.max(0, interval[0]), Math.max(0, interval[1])],
    noise,
    isResolved: isClear || worst < Math.max(CLOSE, Math.abs(ratio - 1)),
  }
}
