/** The corrector as a step: it predicts each layer's new error, and adds it to the report or to the block's own state. */
import {
  add,
  asSymmetric,
  column,
  concatenate,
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
  sum,
  transpose,
  type Tensor,
} from '../../array'
import { regressed, solvable, standardised, type Regression } from '../learning'
import { first } from '../spans'
import type { Layer, Replacer, Step } from '../steps/step'
import { featuresOf, neuronsOf, pairsOf, type FeatureSet, type Neurons, type Pairs } from './features'

/** A feature is squashed beyond about this many standard deviations, so that no MLP gets a wild correction. */
const REACH = 4

/** The vectors that a change to the covariance is built from, and the matrices that their products multiply. */
export const PAIR_FACTORS = 6
const PAIR_TERMS = 12
/** Each neuron's variance, gate and star get a term too. */
const OWN_TERMS = 3
export const PAIR_OUTPUTS = (PAIR_TERMS + OWN_TERMS) * PAIR_FACTORS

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
  // These are for all layers at once, since calls in `setup()` are scarce.
  const { entries, readouts } = equations(
    {
      ...{ REACH, entry, readout, layerReadout, biases: column(biases) },
      // The first feature is constant, so its column holds the layer's biases.
      isFirst: constant(Array.from({ length: count }, (_, at) => Number(at === 0))),
      // Later layers make larger errors.
      growth: constant(
        Array.from({ length: depth }, (_, at) => (at + 1) / depth),
        [depth, 1, 1],
      ),
    },
    { entries: 'REACH * (entry + biases * isFirst)', readouts: 'growth * readout + layerReadout' },
  )
  const hidden = network({
    ...{ x, carry, own, pooled, shares: full([n, 1], 1 / n), entry: select(entries, 0, index) },
    heard: state.spoken && fromNetwork(matmul(state.spoken, weights)),
  })
  state.spoken = toNetwork(multiply(hidden, gate))
  const others = matmul(select(readouts, 0, index), hidden)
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

/** What a corrector inside the block adds to the values beside the mean, at unit variance. */
function additionsOf(
  { hidden, pairs, neurons }: Reading,
  { pairGains, pairReadout }: Corrector,
  index: number,
): Record<'variance' | 'gate' | 'star', Tensor> & { covariance?: Tensor } {
  const { alpha, gate, bell, responses } = neurons
  const factors = concatenate([
    stack([gate, multiply(alpha, gate)]),
    slice(responses, 0, 0, PAIR_FACTORS - 2),
  ])
  const outputs = formula('gains @ factors + readout @ hidden * gate', {
    ...{ factors, hidden, gate, readout: pairReadout },
    gains: select(pairGains, 0, index),
  })
  const terms = reshape(outputs, [PAIR_TERMS + OWN_TERMS, ...factors.shape])
  const own = sum(multiply(slice(terms, 0, PAIR_TERMS), factors), 1)
  const [variance, slope, star] = [0, 1, 2].map((part) => select(own, 0, part))
  const vectors = { variance, star, gate: multiply(slope, bell) }
  if (!pairs) return vectors
  const [count] = pairs.rho.shape
  const left = transpose(first(first(terms, PAIR_TERMS), count, 2), [0, 2, 1])
  const change = covarianceChange({ ...pairs, left, right: first(factors, count, 1) })
  return {
    ...vectors,
    covariance: formula('wd(change, variance)', { change, variance: first(variance, count) }),
  }
}

/** The first layer is left alone: every propagation has it exactly. */
export function correctorStep(corrector: Corrector, depth: number): Step {
  const readings = new WeakMap<Layer['state'], Reading[]>()
  function readingOf(layer: Layer): Reading {
    const known = readings.get(layer.state) ?? []
    readings.set(layer.state, known)
    return (known[layer.index] ??= read(layer, corrector, depth))
  }

  function estimate(layer: Layer): Tensor {
    const { index, weights: W, values, state } = layer
    const before = state.reported
    if (!before) return (state.reported = values.estimate)
    const { regression, change, gate } = readingOf(layer)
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

  /** Only a later layer would feel these. */
  const handedOn =
    (
      replace: (layer: Layer, added: ReturnType<typeof additionsOf>, neurons: Neurons) => Tensor | undefined,
    ): Replacer =>
    (layer) => {
      if (layer.index === 0 || layer.index === depth - 1) return undefined
      const reading = readingOf(layer)
      return replace(layer, additionsOf(reading, corrector, layer.index), reading.neurons)
    }
  return {
    replace: { estimate },
    replaceHeld: {
      mean: (layer) => (layer.index === 0 ? undefined : add(layer.held.mean, readingOf(layer).change)),
      gate: handedOn(({ held }, { gate }) => add(held.gate, gate)),
      star: handedOn(({ held }, { star }) => add(held.star, first(star, held.star.shape[0]))),
      variance: handedOn(({ held, about }, { variance, covariance }, { heldSigma }) =>
        covariance && about.covariance?.isReplaceable
          ? undefined
          : formula('v + variance * heldSigma^2', { v: held.variance, variance, heldSigma }),
      ),
      covariance: handedOn(({ held: { covariance: S } }, { covariance: change }, { heldSigma }) => {
        const scaled =
          heldSigma === 1 ? change! : formula('change * (heldSigma ⊗ heldSigma)', { change, heldSigma })
        return add(S, S.symmetric ? asSymmetric(scaled) : scaled)
      }),
    },
    ifPublished: ['covariance', 'gate', 'star'],
  }
}
