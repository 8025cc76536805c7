/** What training minimises. The truth's noise adds a constant to each, and moves no minimum. */
import type { Loss } from '#shared/api/training'
import { constant, formula, matmul, slice, type Tensor } from '#shared/array/index'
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

/** The loss, and the last layer's MSE. */
export function lossOf(
  loss: Loss,
  { estimate, truth }: Record<'estimate' | 'truth', Tensor>,
  weights: readonly Tensor[],
): Record<'loss' | 'lastLayer', Tensor> {
  const [depth, width] = truth.shape
  const errors = formula('estimate - truth', { estimate, truth })
  const mse = (x: Tensor): Tensor => formula('rs(x^2) / width', { x, width })
  const counted = loss === 'new-errors' ? newErrors(errors, truth, weights) : errors
  const from = loss === 'last' ? depth - 1 : 0
  return {
    loss: matmul(constant(layerWeights(loss, depth).slice(from)), mse(slice(counted, 0, from))),
    lastLayer: mse(slice(errors, 0, depth - 1)),
  }
}
