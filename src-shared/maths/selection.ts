/** Choosing neurons by how far their pre-activations lie from the kink, in counts that the shape alone fixes. */
import { argsort, concatenate, equations, mean, routine, slice, take, type Tensor } from '../array'
import { VARIANCE_FLOOR } from './gaussian'
import { normalCdf } from './normal-distribution'

export const standardisedMeans = routine(
  'standardisedMeans',
  "Each neuron's mean pre-activation, in standard deviations.",
  ({ z }: { z: Tensor }) =>
    equations(
      { z, mu: mean(z, 0), N: z.shape[0], floor: VARIANCE_FLOOR },
      { alpha: 'mu / sqrt(cs((z - mu)^2) / N + floor)' },
    ).alpha,
)

/**
 * The spread of the standardised means over a layer's neurons, in a wide He network. They are Gaussian with
 * variance ρ / (1 - ρ), ρ being the arc-cosine kernel of two independent inputs.
 */
export function alphaSpread(layer: number): number {
  let rho = 0
  for (let t = 0; t < layer; t++) rho = (Math.sqrt(1 - rho ** 2) + rho * (Math.PI - Math.acos(rho))) / Math.PI
  return Math.sqrt(rho / (1 - rho))
}

/** The share of a layer's neurons whose standardised mean is below -threshold. */
export const shareBeyond = (threshold: number, layer: number): number =>
  layer === 0 ? 0 : normalCdf(-threshold / alphaSpread(layer))

/** The nearest count that Strassen's halvings divide, where the width leaves room for that. */
export function roundedCount(share: number, width: number): number {
  const multiple = width >= 128 ? 16 : 1
  return Math.min(width, multiple * Math.max(1, Math.round((share * width) / multiple)))
}

export const inNaturalOrder = routine(
  'inNaturalOrder',
  'A vector over all the neurons, from the chosen ones and a fallback for the rest.',
  ({ chosen, fallback, order }: { chosen: Tensor; fallback: Tensor; order: Tensor }) =>
    take(concatenate([chosen, take(fallback, slice(order, 0, chosen.shape[0]))]), argsort(order)),
)
