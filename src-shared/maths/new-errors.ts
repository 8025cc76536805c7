import { concatenate, formula, matmul, select, slice, stack, type Tensor } from '../array'

/** How often a neuron fires, from its means before and after the ReLU. It is within 0.02 for a Gaussian. */
function gatesOf(mu: Tensor, m: Tensor): Tensor {
  const excess = formula('max(m - max(mu, 0), 0)', { m, mu })
  const share = formula('excess / (excess + 0.5 * abs(mu) + 1e-30)', { excess, mu })
  const tail = formula('0.5 * sqrt(share * sqrt(sqrt(share)))', { share })
  return formula('mu > 0 ? 1 - tail : tail', { mu, tail })
}

/**
 * Each layer's error, less what the gates and weights bring from the layer before. Most of the truth's noise is
 * inherited too, and what is left differs from layer to layer, so one MLP teaches many times as much as by its last
 * layer. All are [layer][neuron].
 */
export function newErrors(errors: Tensor, truth: Tensor, weights: readonly Tensor[]): Tensor {
  if (weights.length === 1) return errors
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
