/** The values that every block publishes under the same names, and how each follows from what the block holds. */
import { diag, equations, formula, multiply, outer, square, Tensor, type Value } from '../../array'
import { overlay } from '../spans'
import { radialMoments, type Basis } from './basis'

/** The block's other values. */
type Held = (name: string) => Tensor

export interface ValueKind {
  meaning: string
  /** The axes that run over the layer's neurons, and so follow the block's order. */
  neuronAxes: readonly number[]
  /** To the network's scale and a Gaussian input, where that changes it. */
  read?: (x: Tensor, held: Held, basis: Basis) => Tensor
  /** The reverse. */
  write?: (x: Tensor, held: Held, basis: Basis) => Tensor
}

/** The names of a mean, a variance and a covariance that belong together. */
export const MOMENTS = [
  { mean: 'preMean', variance: 'preVariance', covariance: 'preCovariance' },
  { mean: 'mean', variance: 'variance', covariance: 'covariance' },
] as const
type Moments = (typeof MOMENTS)[number]

const mean = (meaning: string): ValueKind => ({
  meaning,
  neuronAxes: [0],
  read: (m, _held, { gauge = 1, sphere }) => {
    const { R1 } = radialMoments(sphere)
    return gauge instanceof Tensor ? formula('R1 * m / gauge', { R1, m, gauge }) : multiply(m, R1 / gauge)
  },
  write: (m, _held, { gauge = 1, sphere }) =>
    formula('m * (gauge / R1)', { m, gauge, ...radialMoments(sphere) }),
})

function variance(meaning: string, names: Moments): ValueKind {
  const scopeOf = (held: Held, { gauge = 1, sphere }: Basis): Record<'gauge' | 'radial', Value> => ({
    gauge,
    radial: sphere ? multiply(square(held(names.mean)), radialMoments(sphere).d2) : 0,
  })
  return {
    meaning,
    neuronAxes: [0],
    read: (v, held, basis) => formula('(v + radial) / gauge^2', { v, ...scopeOf(held, basis) }),
    write: (v, held, basis) => formula('v * gauge^2 - radial', { v, ...scopeOf(held, basis) }),
  }
}

function covariance(meaning: string, names: Moments): ValueKind {
  function scopeOf(held: Held, { gauge = 1, sphere }: Basis): Record<'gauges' | 'radial', Value> {
    const m = held(names.mean)
    const radial = sphere ? outer(multiply(radialMoments(sphere).d2, m), m) : 0
    if (!(gauge instanceof Tensor)) return { radial, gauges: gauge ** 2 }
    return { radial, gauges: gauge.shape.length > 0 ? outer(gauge, gauge) : square(gauge) }
  }
  return {
    meaning,
    neuronAxes: [0, 1],
    read: (paired, held, basis) => {
      const S = overlay(diag(held(names.variance)), 0, paired)
      return formula('(S + radial) / gauges', { S, ...scopeOf(held, basis) })
    },
    write: (S, held, basis) => formula('S * gauges - radial', { S, ...scopeOf(held, basis) }),
  }
}

/** Beyond it the radius is all that varies, and the fourth power of α could overflow. */
const LARGEST_ALPHA = 1e4

/** Under a Gaussian input, a standardised cumulant is (slope × the one on the sphere + shift). */
function standardised(meaning: string, degree: 3 | 4): ValueKind {
  function lineOf(held: Held, sphere: number): Record<'slope' | 'shift', Tensor> {
    const R = radialMoments(sphere)
    const { alpha, spread } = equations(
      { m: held('preMean'), v: held('preVariance'), R, LARGEST_ALPHA },
      { alpha: 'clip(m / sqrt(v), -LARGEST_ALPHA, LARGEST_ALPHA)', spread: '1 + R.d2 * alpha^2' },
    )
    if (degree === 3)
      return equations(
        { alpha, spread, R },
        { slope: 'R.R3 / spread^1.5', shift: 'alpha * (3 * R.R2d + R.d3 * alpha^2) / spread^1.5' },
      )
    const { slope, shift } = equations(
      { alpha, spread, R, skew: held('skew') },
      {
        even: '3 * (R.R4 - 1) + alpha^2 * (6 * (R.R2d2 - R.d2) + (R.d4 - 3 * R.d2^2) * alpha^2)',
        slope: 'R.R4 / spread^2',
        shift: '(even + 4 * R.R3d * alpha * skew) / spread^2',
      },
    )
    return { slope, shift }
  }
  return {
    meaning,
    neuronAxes: [0],
    read: (x, held, { sphere }) =>
      sphere ? formula('slope * x + shift', { x, ...lineOf(held, sphere) }) : x,
    write: (x, held, { sphere }) =>
      sphere ? formula('(x - shift) / slope', { x, ...lineOf(held, sphere) }) : x,
  }
}

const [before, after] = MOMENTS

/** In the order in which a layer comes to them. */
export const SHARED_VALUES = {
  preMean: mean("Each neuron's mean before the ReLU."),
  preVariance: variance("Each neuron's variance before the ReLU.", before),
  preCovariance: covariance('The covariance of each pair of neurons before the ReLU.', before),
  skew: standardised('The third cumulant before the ReLU, over the variance to the power 1.5.', 3),
  kurtosis: standardised(
    'The fourth cumulant before the ReLU, over the squared variance. A Gaussian has 0.',
    4,
  ),
  gate: { meaning: "The ReLU's mean slope: how often the neuron fires.", neuronAxes: [0] },
  mean: mean("Each neuron's mean activation, as the next layer gets it."),
  variance: variance("The variance of each neuron's activation.", after),
  covariance: covariance('The covariance of each pair of activations.', after),
  estimate: {
    meaning: 'The means that the block reports. Replacing them changes no later layer.',
    neuronAxes: [],
  },
} satisfies Record<string, ValueKind>
