/**
 * ARC's factored third-order propagation. A source, born at each ReLU, adds to the third cumulant the sum over
 * its hubs of e Sym(P, U, U) + Sym(P, P, R). All sources' hubs are stacked on the first axis.
 */
import {
  cast,
  clip,
  concatenate,
  divide,
  equations,
  formula,
  gram,
  loop,
  multiply,
  named,
  relu,
  routine,
  select,
  zeros,
  type Tensor,
} from '../../array'
import { VARIANCE_FLOOR } from '../gaussian'
import { publisher, type PublishedLayer } from '../steps/publisher'
import type { Step } from '../steps/step'
import { centredPowers, edgeworthMoments, hermiteTable, tamed, type Neurons } from './theory/edgeworth'
import { SLICE } from './values'
import { throughWeights } from './products'
import { present } from '../spans'

type Sources = Record<'P' | 'U' | 'R' | 'e', Tensor>

const sourceSlice = routine(
  'sourceSlice',
  'The slice b_ij = kappa3(z_i, z_i, z_j), and its diagonal z3, which costs no product.',
  (sources: Sources) => {
    const { b, z3 } = equations(
      { ...sources },
      {
        eU: 'e↓ * U',
        PR: 'P * R',
        both: 'eU * U + PR',
        z3: '3 * cs(P * both)',
        b: '2 * ((P * eU).T @ U) + (both + PR).T @ P + (P^2).T @ R',
      },
    )
    return { b, z3 }
  },
)

interface Input {
  C: Tensor
  b: Tensor
  z3: Tensor
  K22: Tensor
  table: Tensor
  neurons: Neurons
}

const thirdOrderPairs = routine(
  'thirdOrderPairs',
  'After the ReLU: the covariance S, the size q of the fourth cumulant, and the legs of the newborn source.',
  ({ C, b, z3, K22, table, neurons }: Input) => {
    const powers = centredPowers({ table, m: neurons.m })
    const [F1, F2] = [powers.F1, powers.F2].map((F) => [0, 1].map((k) => select(cast(F, 'float32'), 0, k)))
    const terms = equations({ C, b, K22 }, { x: 'off(C)', h: 'b / 2', Q: 'x^2 / 2 + K22 / 4' })
    const pair = (A: Tensor[], B: Tensor[]): Tensor =>
      formula('A[0]↓ * (x * B[0] + h.T * B[1]) + A[1]↓ * (h * B[0] + Q * B[1])', { ...terms, A, B })
    const { variance, k3h, k4h } = neurons
    const { S, q, U, R, d, e } = equations(
      { variance, k3h, k4h, ...terms, b, z3, F1, F2, pair, n: C.shape[0] },
      {
        S: 'wd(pair(F1, F1), variance)',
        q: '3 * sum(wd(pair(F2, F2) - 2 * S^2, k4h)) / (n * (n + 2))',
        d: 'F1[0]',
        e: 'F1[1]',
        U: 'x * d',
        R: 'wd(pair(F2, F1) - b * (d^2 ⊗ d) - (U^2).T * e, (k3h - d^3 * z3) / 3)',
      },
    )
    return { S, q, U, R, d, e }
  },
)

const levelled = routine(
  'levelled',
  `The weights at the contest's scale, and the gauge that the activations have then been multiplied by. At any
other scale float32 could not hold a deep layer's fourth cumulant.`,
  ({ weights, previous }: { weights: Tensor; previous?: Tensor }) => {
    const { W, gauge } = equations(
      { weights, previous: previous ?? 1, n: weights.shape[0], floor: VARIANCE_FLOOR },
      { gain: 'sqrt(sum(weights^2) / (2 * n) + floor)', W: 'weights / gain', gauge: 'previous / gain' },
    )
    return { W, gauge }
  },
)

/** Between two layers. The newest source has only U and R so far, and the older ones are not gated yet. */
interface State extends Record<'m' | 'S' | 'q' | 'U' | 'R' | 'd' | 'e' | 'gauge', Tensor> {
  older?: Sources
}

type PreActivations = Record<'mu' | 'C' | 'v' | 'z3' | 'z4' | 'b' | 'K22', Tensor>

function ofInput(W: Tensor): PreActivations {
  const [none, noPairs] = [zeros([W.shape[1]]), zeros(W.shape)]
  const { C, v } = equations({ W, floor: VARIANCE_FLOOR }, { C: 'gram(W)', v: 'max(diag(C), floor)' })
  return { mu: none, C, v, z3: none, z4: none, b: noPairs, K22: noPairs }
}

function movedSources({ older, d, ...born }: State, W: Tensor): Sources {
  const gated = (leg?: Tensor): Tensor | undefined => leg && multiply(leg, d)
  const grown = (kind: 'U' | 'R'): Tensor => concatenate(present([gated(older?.[kind]), born[kind]]))
  const { P, U, R } = throughWeights({ P: gated(older?.P), U: grown('U'), R: grown('R') }, W)
  return named({ P: concatenate(present([P, W])), U, R, e: concatenate(present([older?.e, born.e])) })
}

function ofHidden({ m, S, q }: State, sources: Sources, W: Tensor): PreActivations {
  return equations(
    { m, S, q, W, tamed, read: sourceSlice(sources), M: gram(W), floor: VARIANCE_FLOOR },
    {
      mu: 'm @ W',
      C: 'W.T @ (S @ W)',
      v: 'max(cs(W * (S @ W)), floor)',
      z3: 'tamed(read.z3, 10 * v^1.5)',
      z4: 'tamed(q * cs(W^2)^2, 10 * v^2)',
      b: 'tamed(read.b, 10 * v ⊗ sqrt(v))',
      K22: 'tamed(q / 3 * (diag(M) ⊗ diag(M) + 2 * M^2), 10 * v ⊗ v)',
    },
  )
}

type Published = PublishedLayer<keyof typeof OWN_VALUES>
const OWN_VALUES = { slice: SLICE }

/** Of a layer's unit. Float32 cannot hold the square of a smaller one. */
const LEAST_VARIANCE = 1e-18

function afterSteps(layer: Published, input: PreActivations): PreActivations {
  const before = { preMean: input.mu, preVariance: input.v, preCovariance: input.C }
  const { preMean: mu, preVariance: v, preCovariance: C } = { ...before, ...layer.offer(before) }
  const units = (): Record<'ofSkew' | 'ofKurtosis' | 'ofSlice', Tensor> =>
    equations(
      { v, LEAST_VARIANCE },
      {
        size: 'max(v, LEAST_VARIANCE)',
        ofSkew: 'size^1.5',
        ofKurtosis: 'size^2',
        ofSlice: 'size ⊗ sqrt(size)',
      },
    )
  const { skew, kurtosis, slice } = layer.offer({
    skew: () => divide(input.z3, units().ofSkew),
    kurtosis: () => divide(input.z4, units().ofKurtosis),
    slice: () => divide(input.b, units().ofSlice),
  })
  return {
    ...{ mu, v, C, K22: input.K22 },
    z3: skew ? multiply(skew, units().ofSkew) : input.z3,
    z4: kurtosis ? multiply(kurtosis, units().ofKurtosis) : input.z4,
    b: slice ? multiply(slice, units().ofSlice) : input.b,
  }
}

function passLayer(layer: Published, weights: Tensor, state?: State): State {
  const { W, gauge } = levelled({ weights, previous: state?.gauge })
  layer.basis = { gauge }
  const older = state && movedSources(state, W)
  const { mu, v, C, z3, z4, b, K22 } = afterSteps(layer, older ? ofHidden(state, older, W) : ofInput(W))
  const { table } = hermiteTable({ mu, v })
  const neurons = edgeworthMoments({ table, z3, z4 })
  const born = thirdOrderPairs({ C, b, z3, K22, table, neurons })
  layer.show({ gate: () => clip(neurons.d, 0, 1) })
  const { mean = neurons.m, covariance = born.S } = layer.offer({
    mean: neurons.m,
    variance: neurons.variance,
    covariance: born.S,
  })
  return { ...born, m: mean, S: covariance, older, gauge }
}

/** Each layer's means. */
export function thirdOrderChain(weights: readonly Tensor[], steps: readonly Step[] = []): Tensor[] {
  const publish = publisher(steps, OWN_VALUES)
  const means: Tensor[] = []
  let state: State | undefined
  loop('layer', 0, weights.length, (index) => {
    const layer = publish(index, weights[index])
    state = passLayer(layer, weights[index], state)
    means.push(layer.report(relu(layer.value('mean'))))
  })
  return means
}
