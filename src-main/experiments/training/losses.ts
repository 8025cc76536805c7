/** What training minimises. The truth's noise adds a constant to each, and moves no minimum. */
import type { Loss } from '#shared/api/training'
import { constant, formula, reshape, slice, type Tensor } from '#shared/array/index'
import { sum } from '#shared/contest/statistics'
import { newErrors } from '#shared/maths/new-errors'
import { inputCorrelation } from '#shared/maths/selection'

/** For each layer, the share of an error's energy there that a wide He network hands on to the last. */
function survivals(depth: number): number[] {
  const shares = [1]
  for (let layer = depth - 1; layer > 0; layer--)
    shares.unshift(shares[0] * (1 - Math.acos(inputCorrelation(layer)) / Math.PI))
  return shares
}

/** Each layer's weight in a loss. Each loss is about as large as the last layer's MSE. */
export function layerWeights(loss: Loss, depth: number): number[] {
  const shares = survivals(depth)
  if (loss === 'new-errors') return shares
  return shares.map((share, layer) => (loss === 'layers' ? share / sum(shares) : Number(layer === depth - 1)))
}

/** The loss, the `errors` whose squares add up to it, and the last layer's MSE. */
export function lossOf(
  loss: Loss,
  { estimate, truth }: Record<'estimate' | 'truth', Tensor>,
  weights: readonly Tensor[],
): Record<'loss' | 'errors' | 'lastLayer', Tensor> {
  const [depth, width] = truth.shape
  const gaps = formula('estimate - truth', { estimate, truth })
  const from = loss === 'last' ? depth - 1 : 0
  const scales = layerWeights(loss, depth).map((weight) => Math.sqrt(weight / width))
  const weighed = formula('scales↓ * counted', {
    scales: constant(scales.slice(from)),
    counted: slice(loss === 'new-errors' ? newErrors(gaps, truth, weights) : gaps, 0, from),
  })
  const errors = reshape(weighed, [(depth - from) * width])
  return {
    errors,
    loss: formula('sum(errors^2)', { errors }),
    lastLayer: formula('rs(last^2) / width', { last: slice(gaps, 0, depth - 1), width }),
  }
}
