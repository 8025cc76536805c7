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

/** In the order that the corrector works in. */
interface Reading {
  neurons: Neurons
  pairs?: Pairs
  gate: Tensor
  /** Its result is in the network's scale. */
  regression: Regression
  /** The network's last layer, or a linear corrector's features. */
  hidden: Tensor
  /** What the mean lacks: inside a block, in the block's scale. */
  change: Tensor
}

/** Inside a block the corrector works in the block's order. After it, the network's spares the sorting at each step. */
function ordersOf(
  { restore, arrange }: Layer,
  { place }: Corrector,
): Record<'fromHeld' | 'toNetwork' | 'fromNetwork', Reorder> {
  const same: Reorder = (x) => x
  return place === 'inside'
    ? { fromHeld: same, toNetwork: restore, fromNetwork: arrange }
    : { fromHeld: restore, toNetwork: same, fromNetwork: same }
}
type Reorder = (x: Tensor) => Tensor

function read(layer: Layer, corrector: Corrector, depth: number): Reading {
  const { index, weights, state } = layer
  const { features, size, place, scaling, linear, entry, biases, mixing, readout, layerReadout } = corrector
  const { fromHeld, toNetwork, fromNetwork } = ordersOf(layer, corrector)
  const neurons = neuronsOf(layer)
  const pairs = features !== 'own' || place === 'inside' ? pairsOf(layer, neurons) : undefined
  const raw = fromHeld(featuresOf(layer, neurons, pairs, features))
  const x = formula('tanh(scaled)', { scaled: standardised(raw, scaling, index, 1 / REACH) })
  const [gate, basis] = [neurons.gate, multiply(neurons.responses, neurons.sigma)].map((each) =>
    fromHeld(each),
  )
  const regression = { weights: linear, row: index, features: x, basis }
  const held =
    place === 'inside' ? { ...regression, basis: multiply(neurons.responses, neurons.heldSigma) } : regression
  if (size === 0) return { neurons, pairs, gate, regression, hidden: x, change: regressed(held) }

  const [count, n] = x.shape
  const [carry, own, pooled] = [0, 1, 2].map((part) => select(mixing, 0, part))
  const hidden = network({
    ...{ x, carry, own, pooled, shares: full([n, 1], 1 / n) },
    // The first feature is constant, so its column holds the layer's biases.
    entry: formula('REACH * (entry + bias ⊗ isFirst)', {
      ...{ REACH, entry, bias: select(biases, 0, index) },
      isFirst: constant(Array.from({ length: count }, (_, at) => Number(at === 0))),
    }),
    heard: state.spoken && fromNetwork(matmul(state.spoken, weights)),
  })
  state.spoken = toNetwork(multiply(hidden, gate))
  // Later layers make larger errors.
  const others = formula('(growth * readout + ofLayer) @ hidden', {
    ...{ readout, hidden, growth: (index + 1) / depth },
    ofLayer: select(layerReadout, 0, index),
  })
  return { neurons, pairs, gate, regression, hidden, change: regressed(held, others) }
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
  const { hidden, pairs } = reading
  const { alpha, gate, bell } = reading.neurons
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

/** The first layer is left alone: every propagation has it exactly. */
export function correctorStep(corrector: Corrector, depth: number): Step {
  const readings = new WeakMap<Layer['state'], Reading>()

  function estimate(layer: Layer): Tensor {
    const { index, weights: W, values, state } = layer
    const before = state.reported
    if (!before) return (state.reported = values.estimate)
    const { regression, change, gate } = readings.get(state) ?? read(layer, corrector, depth)
    if (corrector.place === 'after')
      state.carried = formula('has(carried) ? change + gate * (carried @ W) : change', {
        change,
        gate,
        W,
        carried: state.carried,
      })
    const reported = (state.reported = add(values.estimate, state.carried ?? 0))
    // The layer's new error is what is left once the error of the layer before is carried through it.
    solvable(regression, (truth) =>
      formula('fromNetwork(here - reported) - gate * fromNetwork((there - before) @ W)', {
        ...{ ...ordersOf(layer, corrector), reported, before, gate, W },
        here: select(truth, 0, index),
        there: select(truth, 0, index - 1),
      }),
    )
    return reported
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
        return add(layer.held.mean, reading.change)
      },
      variance(layer) {
        const reading = readings.get(layer.state)!
        if (!moves(layer) || (reading.pairs && layer.about.covariance?.isReplaceable)) return undefined
        const change = secondMoments({ ...reading, pairs: undefined }, corrector, layer.index)
        return formula('v + change * heldSigma^2', { ...reading.neurons, change, v: layer.held.variance })
      },
      covariance(layer) {
        if (!moves(layer)) return undefined
        const [reading, S] = [readings.get(layer.state)!, layer.held.covariance]
        const change = secondMoments(reading, corrector, layer.index)
        const { heldSigma } = reading.neurons
        const scaled =
          heldSigma === 1 ? change : formula('change * (heldSigma ⊗ heldSigma)', { change, heldSigma })
        return add(S, S.symmetric ? asSymmetric(scaled) : scaled)
      },
    },
    ifPublished: ['covariance'],
  }
}
