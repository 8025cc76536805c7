/** The corrector as a step: it predicts each layer's new error, and adds it to the report or to the block's own state. */
import {
  add,
  asSymmetric,
  constant,
  equations,
  formula,
  full,
  matmul,
  multiply,
  reshape,
  routine,
  select,
  slice,
  stack,
  transpose,
  type Tensor,
} from '../../array'
import { regressed, solvable, standardised, type Regression } from '../learning'
import { first } from '../spans'
import type { Layer, Step } from '../steps/step'
import { featuresOf, neuronsOf, pairsOf, type FeatureSet, type Neurons, type Pairs } from './features'

/** A feature is squashed beyond about this many standard deviations, so that no MLP gets a wild correction. */
const REACH = 4

/** The vectors that a change to the covariance is built from, and the matrices that their products multiply. */
export const PAIR_FACTORS = 4
export const PAIR_TERMS = 12

export interface Corrector {
  features: FeatureSet
  /** 0 for a linear one. */
  size: number
  place: 'after' | 'inside'
  scaling: Tensor
  linear: Tensor
  entry: Tensor
  biases: Tensor
  mixing: Tensor
  readout: Tensor
  layerReadout: Tensor
  pairGains: Tensor
  pairReadout: Tensor
}

const network = routine(
  'correctorNetwork',
  `Two layers on each neuron's features. The first also hears the neurons of the layer before, through the weights, and
the second hears the mean over its own layer.`,
  (inputs: Record<'x' | 'entry' | 'own' | 'pooled' | 'shares', Tensor> & { heard?: Tensor; carry: Tensor }) =>
    equations(inputs, {
      first: 'tanh(has(heard) ? entry @ x + carry @ heard : entry @ x)',
      hidden: 'first + first * tanh(own @ first + pooled @ (first @ shares))',
    }).hidden,
)

interface Reading extends Neurons {
  pairs?: Pairs
  regression: Regression
  /** The network's last layer, or a linear corrector's features. */
  hidden: Tensor
  /** The new error, in standard deviations of the pre-activation. */
  change: Tensor
}

function read(layer: Layer, corrector: Corrector, depth: number): Reading {
  const { index, weights, state, restore, arrange } = layer
  const { features, size, place, scaling, linear, entry, biases, mixing, readout, layerReadout } = corrector
  const neurons = neuronsOf(layer)
  const pairs = features !== 'own' || place === 'inside' ? pairsOf(layer, neurons) : undefined
  const scaled = standardised(featuresOf(layer, neurons, pairs, features), scaling, index, 1 / REACH)
  const x = formula('tanh(scaled)', { scaled })
  const regression = { weights: linear, row: index, features: x, basis: neurons.responses }
  if (size === 0) return { ...neurons, pairs, regression, hidden: x, change: regressed(regression) }

  const [count, n] = x.shape
  const [carry, own, pooled] = [0, 1, 2].map((part) => select(mixing, 0, part))
  const hidden = network({
    ...{ x, carry, own, pooled, shares: full([n, 1], 1 / n) },
    // The first feature is constant, so its column holds the layer's biases.
    entry: formula('REACH * (entry + bias ⊗ isFirst)', {
      ...{ REACH, entry, bias: select(biases, 0, index) },
      isFirst: constant(Array.from({ length: count }, (_, at) => Number(at === 0))),
    }),
    heard: state.spoken && arrange(matmul(state.spoken, weights)),
  })
  state.spoken = restore(multiply(hidden, neurons.gate))
  // Later layers make larger errors.
  const others = formula('(growth * readout + ofLayer) @ hidden', {
    ...{ readout, hidden, growth: (index + 1) / depth },
    ofLayer: select(layerReadout, 0, index),
  })
  return { ...neurons, pairs, regression, hidden, change: regressed(regression, others) }
}

const covarianceChange = routine(
  'covarianceChange',
  `A learned change to the covariance of the activations: products of two vectors, alone and times the correlations,
the slice and the core, their squares, and their products with the correlations.`,
  ({ left, right, rho, matrices }: Pairs & Record<'left' | 'right', Tensor>) => {
    const products = (from: number, to: number): Tensor => matmul(slice(left, 0, from, to), right)
    const { half } = equations(
      {
        ...{ rho, matrices, products, others: slice(matrices, 0, 1) },
        plain: matmul(select(left, 0, PAIR_TERMS - 1), right),
      },
      {
        alone: 'cs(matrices * (products(0, 4) + matrices * products(4, 8)))',
        half: 'plain + alone + rho * cs(others * products(8, 11))',
      },
    )
    return formula('half + half.T', { half })
  },
)

/** What a corrector inside the block adds to the covariance, or to the variances where there is none. */
function secondMoments(reading: Reading, { pairGains, pairReadout }: Corrector, index: number): Tensor {
  const { alpha, gate, bell, hidden, pairs } = reading
  const factors = stack([gate, multiply(alpha, gate), bell, multiply(alpha, bell)])
  const outputs = formula('gains @ factors + readout @ hidden * gate', {
    ...{ factors, hidden, gate, readout: pairReadout },
    gains: select(pairGains, 0, index),
  })
  const rows = PAIR_TERMS * PAIR_FACTORS
  const variances = formula('cs(last * factors)', { factors, last: slice(outputs, 0, rows) })
  if (!pairs) return variances
  const [count] = pairs.rho.shape
  const left = transpose(
    reshape(first(first(outputs, rows), count, 1), [PAIR_TERMS, PAIR_FACTORS, count]),
    [0, 2, 1],
  )
  return formula('wd(change, variances)', {
    change: covarianceChange({ ...pairs, left, right: first(factors, count, 1) }),
    variances: first(variances, count),
  })
}

/** Offers the layer's new error, which is what is left once the error of the layer before is carried through it. */
function offerToSolve(layer: Layer, { regression, gate, sigma }: Reading, reported: Tensor): void {
  const { index, weights: W, state, arrange } = layer
  const before = state.reported!
  solvable({ ...regression, basis: multiply(regression.basis, sigma) }, (truth) =>
    formula('arrange(here - reported) - gate * arrange((there - before) @ W)', {
      ...{ arrange, reported, before, gate, W },
      here: select(truth, 0, index),
      there: select(truth, 0, index - 1),
    }),
  )
}

/** The first layer is left alone: every propagation has it exactly. */
export function correctorStep(corrector: Corrector, depth: number): Step {
  const readings = new WeakMap<Layer['state'], Reading>()

  function estimate(layer: Layer): Tensor {
    const { index, weights: W, values, state, restore, arrange } = layer
    let reported = values.estimate
    if (index > 0) {
      const reading = readings.get(state) ?? read(layer, corrector, depth)
      if (corrector.place === 'after') {
        const { change, sigma, gate } = reading
        const heard = state.carried && arrange(matmul(state.carried, W))
        state.carried = restore(
          formula('has(heard) ? change * sigma + gate * heard : change * sigma', {
            change,
            sigma,
            gate,
            heard,
          }),
        )
        reported = add(reported, state.carried)
      }
      offerToSolve(layer, reading, reported)
    }
    return (state.reported = reported)
  }
  if (corrector.place === 'after') return { replace: { estimate } }

  const moves = ({ index }: Layer): boolean => index > 0 && index < depth - 1
  return {
    replace: { estimate },
    replaceHeld: {
      mean(layer) {
        if (layer.index === 0) return undefined
        const reading = read(layer, corrector, depth)
        readings.set(layer.state, reading)
        return formula('mean + change * heldSigma', { ...reading, mean: layer.held.mean })
      },
      variance(layer) {
        const reading = readings.get(layer.state)!
        if (!moves(layer) || (reading.pairs && layer.about.covariance?.isReplaceable)) return undefined
        const change = secondMoments({ ...reading, pairs: undefined }, corrector, layer.index)
        return formula('v + change * heldSigma^2', { ...reading, change, v: layer.held.variance })
      },
      covariance(layer) {
        if (!moves(layer)) return undefined
        const [reading, S] = [readings.get(layer.state)!, layer.held.covariance]
        const change = secondMoments(reading, corrector, layer.index)
        const { heldSigma } = reading
        const scaled =
          heldSigma === 1 ? change : formula('change * (heldSigma ⊗ heldSigma)', { change, heldSigma })
        return add(S, S.symmetric ? asSymmetric(scaled) : scaled)
      },
    },
    ifPublished: ['covariance'],
  }
}
