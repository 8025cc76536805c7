/** What a corrector reads of each neuron, in the block's own order. A feature that the block lacks is 0. */
import {
  concatenate,
  constant,
  diagonal,
  equations,
  formula,
  matmul,
  multiply,
  ones,
  reshape,
  routine,
  select,
  slice,
  square,
  stack,
  transpose,
  zeros,
  type Tensor,
  type Value,
} from '../../array'
import { VARIANCE_FLOOR } from '../gaussian'
import { first } from '../spans'
import type { Layer } from '../steps/step'

export const FEATURE_SETS = ['own', 'pairs', 'all'] as const
export type FeatureSet = (typeof FEATURE_SETS)[number]

const COUNTS = { whole: 8, paired: 4, pairSums: 33, hubSums: 5 }
const OWN = COUNTS.whole + COUNTS.paired
export const FEATURE_COUNTS: Record<FeatureSet, number> = {
  own: OWN,
  pairs: OWN + COUNTS.pairSums,
  all: OWN + COUNTS.pairSums + COUNTS.hubSums,
}

/** He_k / √k! for k from 0, as coefficients of the powers of alpha. */
const HERMITE = [
  [1, 0, 0, 0, 0],
  [0, 1, 0, 0, 0],
  [-1, 0, 1, 0, 0].map((x) => x / Math.sqrt(2)),
  [0, -3, 0, 1, 0].map((x) => x / Math.sqrt(6)),
  [3, 0, -6, 0, 1].map((x) => x / Math.sqrt(24)),
]
export const RESPONSES = HERMITE.length

/** A neuron so far from its kink is the same as one further still, and the fourth power stays finite. */
const FARTHEST = 30

export interface Neurons {
  alpha: Tensor
  gate: Tensor
  /** exp(-alpha² / 2) */
  bell: Tensor
  /** The pre-activation's standard deviation, in the network's scale and as the block holds it. */
  sigma: Tensor
  heldSigma: Value
  /** How a mean responds to an error in each cumulant from the second: [RESPONSES][neurons]. */
  responses: Tensor
}

const responsesOf = routine(
  'responses',
  "How a neuron's mean moves with each cumulant of its input: the Gaussian's density times a Hermite polynomial.",
  ({ alpha }: { alpha: Tensor }) => {
    const { squared, bell, gate } = equations(
      { alpha },
      { squared: 'alpha^2', bell: 'exp(squared * -0.5)', gate: 'Phi(alpha)' },
    )
    const powers = stack([ones(alpha.shape), alpha, squared, multiply(squared, alpha), square(squared)])
    const hermite = constant(HERMITE.flat(), [RESPONSES, RESPONSES])
    return { bell, gate, ...equations({ hermite, powers, bell }, { responses: 'hermite @ powers * bell' }) }
  },
)

export function neuronsOf({ held, about }: Layer): Neurons {
  const isGauged = about.gauge && about.alpha
  const { sigma } = isGauged
    ? equations({ gauge: held.gauge }, { sigma: '1 / gauge' })
    : equations({ v: held.preVariance, floor: VARIANCE_FLOOR }, { sigma: 'sqrt(max(v, floor))' })
  const alpha = formula('clip(isGauged ? mu : mu / sigma, -FARTHEST, FARTHEST)', {
    ...{ mu: held.preMean, sigma, FARTHEST },
    isGauged: Boolean(isGauged),
  })
  return { alpha, sigma, heldSigma: isGauged ? 1 : sigma, ...responsesOf({ alpha }) }
}

/** Between the neurons that have pair terms, at unit variance. */
export interface Pairs {
  /** The correlations, without their diagonal. */
  rho: Tensor
  /** rho, the slice, its transpose and the core. */
  matrices: Tensor
}

export function pairsOf({ held, about }: Layer, { sigma }: Neurons): Pairs | undefined {
  if (!about.preCovariance) return undefined
  const [count] = held.preCovariance.shape
  const { rho } = about.correlation
    ? equations({ C: held.correlation }, { rho: 'off(C)' })
    : equations({ C: held.preCovariance, sigma: first(sigma, count) }, { rho: 'off(C / sigma / sigma↓)' })
  const [B, K] = ['slice', 'core'].map((name) => (about[name] ? held[name] : zeros([count, count])))
  return { rho, matrices: stack([rho, B, transpose(B), K]) }
}

const pairSums = routine(
  'pairSums',
  `For each neuron, sums over the others of the correlations, the slice and the core, of their squares, and of their
products with the correlations. Each is taken plain, weighted by alpha, and weighted by nearness to the kink.`,
  ({ rho, matrices, weights }: Pairs & { weights: Tensor }) => {
    const stacks = [matrices, square(matrices), multiply(slice(matrices, 0, 1), rho)]
    return reshape(concatenate(stacks.map((each) => matmul(weights, each))), [COUNTS.pairSums, rho.shape[0]])
  },
)

const hubSums = routine(
  'hubSums',
  "For each neuron, sums over the third cumulant's hubs of products of its two legs, weighted by curvature.",
  (legs: Record<'P' | 'U' | 'e', Tensor>) =>
    equations(
      { ...legs, ...equations(legs, { PU: 'P * U' }) },
      { h11: 'e @ PU', h21: 'e @ (PU * P)', h12: 'e @ (PU * U)', h22: 'e @ PU^2', h13: 'e @ (PU * U * U)' },
    ),
)

/** [FEATURE_COUNTS[set]][neurons]. The first is 1. */
export function featuresOf(
  layer: Layer,
  neurons: Neurons,
  pairs: Pairs | undefined,
  set: FeatureSet,
): Tensor {
  const { held, about } = layer
  const { alpha, sigma, gate, bell } = neurons
  const [n] = alpha.shape
  const count = about.preCovariance ? held.preCovariance.shape[0] : n
  const read = (name: string, length: number): Tensor =>
    about[name] ? first(held[name], length) : zeros([length])
  const [skew, kurtosis] = [read('skew', n), read('kurtosis', n)]
  const relative = formula('sigma / mean(sigma)', { sigma })
  const whole = stack([
    ...[ones([n]), alpha, bell, relative, skew, kurtosis],
    ...[square(skew), multiply(skew, kurtosis)],
  ])

  const vectors = ['weightNorms', 'movedStar', 'sliceStar'].map((name) => read(name, count))
  vectors.push(about.core ? first(diagonal(held.core), count) : first(gate, count))
  if (set === 'all') {
    const legs = about.legs && {
      P: select(held.legs, 0, 0),
      U: select(held.legs, 0, 1),
      e: held.hubCurvature,
    }
    vectors.push(...(legs ? Object.values(hubSums(legs)) : Array(COUNTS.hubSums).fill(zeros([count]))))
  }
  const paired = [stack(vectors)]
  if (set !== 'own')
    paired.push(
      pairs
        ? pairSums({ ...pairs, weights: first(first(whole, 3), count, 1) })
        : zeros([COUNTS.pairSums, count]),
    )
  if (count === n) return concatenate([whole, ...paired])
  const skipped = zeros([FEATURE_COUNTS[set] - COUNTS.whole, n - count])
  return concatenate([whole, concatenate([concatenate(paired), skipped], 1)])
}
