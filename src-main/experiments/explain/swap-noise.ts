/**
 * A swapped pipeline's error, without the noise of the sample that it was given. It runs once on each half of the
 * sample. The halves' average has the error and some noise, and half their difference has as much noise alone.
 *
 * Much of that noise is known, since the stored truth shows how far off the same sample's means are. Carried to the
 * last layer, their noise has four parts: made before the swap, at it, at the next layer, and later.
 */
import type { SwapCell } from '#shared/api/explanation'
import { dot, sum } from '#shared/contest/statistics'
import type { Data } from '../../backends/backend'
import { ratioOfSums } from './shares'

/** Those parts, from what is made up to each layer. `layer` counts from 1. */
export function partsAround<Part>(
  made: readonly Part[],
  layer: number,
  less: (a: Part, b: Part) => Part,
): Part[] {
  const ends = [layer - 1, layer, layer + 1, made.length].map(
    (end) => made[Math.min(end, made.length) - 1] ?? less(made[0], made[0]),
  )
  return ends.map((end, at) => (at > 0 ? less(end, ends[at - 1]) : end))
}

/** One half's vectors in the last layer: the output less the truth, and then the four parts. */
const VECTORS = 5
/** The mean products of each pair of vectors, for the halves' average and then for half their difference. */
export const PRODUCTS = 2 * VECTORS ** 2

export function productsOf([first, second]: readonly Data[][]): number[] {
  return [1, -1].flatMap((sign) => {
    const vectors = first.map((one, which) =>
      Float64Array.from(one, (x, at) => (x + sign * second[which][at]) / 2),
    )
    return vectors.flatMap((a) => vectors.map((b) => dot(a, b) / a.length))
  })
}

/** One MLP's. */
export interface Measured {
  products: readonly number[]
  /** The last layer's MSE with no swap. */
  mse: number
  /** The four parts of the truth's noise floor. */
  floors: readonly number[]
}

interface Judged {
  mse: number
  noise: number
}

const rowOf = (
  products: readonly number[],
  which: 'average' | 'difference',
  row: number,
): readonly number[] =>
  products.slice((which === 'average' ? 0 : VECTORS ** 2) + row * VECTORS).slice(0, VECTORS)

/** The vectors' weights that leave the least noise: 1 for the output, and from 0 to −1 for each part. */
function quietestWeights(products: readonly number[]): number[] {
  const weights = [1, 0, 0, 0, 0]
  for (let sweep = 0; sweep < 20; sweep++)
    for (let part = 1; part < VECTORS; part++) {
      const row = rowOf(products, 'difference', part)
      weights[part] = Math.min(0, Math.max(-1, weights[part] - dot(row, weights) / row[part])) || 0
    }
  return weights
}

function judgeSampled(mlps: readonly Measured[]): Judged[] {
  const totals = mlps[0].products.map((_, at) => sum(mlps.map(({ products }) => products[at])))
  return mlps.map(({ products, floors }) => {
    // Weights that were fitted to this MLP's own noise would understate it.
    const weights = quietestWeights(
      mlps.length > 1 ? totals.map((total, at) => total - products[at]) : totals,
    )
    const [whole, noise] = (['average', 'difference'] as const).map((which) =>
      sum(weights.map((weight, row) => weight * dot(rowOf(products, which, row), weights))),
    )
    const floor = sum(floors.map((part, at) => (1 + weights[at + 1]) ** 2 * part))
    return { noise, mse: whole - noise - floor }
  })
}

/** The stored truth gave the value and judges the output. The halves only mimic its noise, to show how much cancels. */
function judgeStored({ products, floors }: Measured): Judged {
  const [brought, ...shared] = rowOf(products, 'difference', 0)
  const noise = sum(floors) + brought - 2 * sum(shared)
  return { mse: products[0] - noise, noise: Math.max(0, noise) }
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
  // At worst, all the noise lies along what error is left.
  const worst = 2 * Math.sqrt((4 * Math.max(0, ratio) * noise + 4 * noise ** 2) / mlps.length)
  const doubt = Math.min(worst, interval ? interval[1] - ratio : Infinity)
  return {
    ratio: Math.max(0, ratio),
    interval: interval && [Math.max(0, interval[0]), Math.max(0, interval[1])],
    noise,
    isResolved: doubt < Math.max(CLOSE, Math.abs(Math.max(0, ratio) - 1)),
  }
}
