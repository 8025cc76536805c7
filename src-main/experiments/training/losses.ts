/** What training minimises. The truth's noise adds a constant to each, and moves no minimum. */
import type { Loss } from '#shared/api/training'
import {
  concatenate,
  constant,
  formula,
  matmul,
  select,
  slice,
  stack,
  type Tensor,
} from '#shared/array/index'
import { sum } from '#shared/contest/statistics'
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

/**
 * How often a neuron fires, from its means before and after the ReLU. It is within 0.02 for a Gaussian, and a gate
 * that is off only makes the loss a little noisier.
 */
function gatesOf(mu: Tensor, m: Tensor): Tensor {
  const excess = formula('max(m - max(mu, 0), 0)', { m, mu })
  const share = formula('excess / (excess + 0.5 * abs(mu) + 1e-30)', { excess, mu })
  const tail = formula('0.5 * sqrt(share * sqrt(sqrt(share)))', { share })
  return formula('mu > 0 ? 1 - tail : tail', { mu, tail })
}

/**
 * Each layer's error, less what it inherits. Most of the truth's noise is inherited too, and what is left differs
 * from layer to layer, so one MLP teaches many times as much as by its last layer.
 */
function newErrors(errors: Tensor, truth: Tensor, weights: readonly Tensor[]): Tensor {
  const moved = (x: Tensor): Tensor =>
    stack(weights.slice(1).map((W, layer) => matmul(select(x, 0, layer), W)))
  const gates = gatesOf(moved(truth), slice(truth, 0, 1))
  const later = formula('errors - gates * inherited', {
    errors: slice(errors, 0, 1),
    gates,
    inherited: moved(errors),
  })
  return concatenate([slice(errors, 0, 0, 1), later])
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
  const counted = loss === 'new-errors' && depth > 1 ? newErrors(errors, truth, weights) : errors
  const from = loss === 'last' ? depth - 1 : 0
  return {
    loss: matmul(constant(layerWeights(loss, depth).slice(from)), mse(slice(counted, 0, from))),
    lastLayer: mse(slice(errors, 0, depth - 1)),
  }
}
