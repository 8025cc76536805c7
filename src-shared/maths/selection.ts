/** Choosing neurons by how far their pre-activations lie from the kink, in counts that the shape alone fixes. */
import { equations, routine, type Tensor } from '../array'
import { VARIANCE_FLOOR } from './gaussian'
import { normalCdf } from './normal-distribution'

export const pilotMoments = routine(
  'pilotMoments',
  `The variance of each neuron's pre-activation, and its mean in standard deviations.
The rows are first brought to one length, since a row's amplitude cannot make a neuron fire.`,
  ({ z }: { z: Tensor }) =>
    equations(
      { z, N: z.shape[0], floor: VARIANCE_FLOOR },
      {
        length: 'sqrt(rs(z^2) + floor)',
        levelled: 'z * (mean(length) / length)↓',
        mu: 'cs(levelled) / N',
        v: 'cs((levelled - mu)^2) / N + floor',
        alpha: 'mu / sqrt(v)',
      },
    ),
)

/** The correlation that two independent inputs have reached at a layer of a wide He network: the arc-cosine kernel. */
export function inputCorrelation(layer: number): number {
  let rho = 0
  for (let t = 0; t < layer; t++) rho = (Math.sqrt(1 - rho ** 2) + rho * (Math.PI - Math.acos(rho))) / Math.PI
  return rho
}

/** The spread of the standardised means over a layer's neurons. They are Gaussian with variance ρ / (1 - ρ). */
function alphaSpread(layer: number): number {
  const rho = inputCorrelation(layer)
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
