/**
 * ARC's factored third-order propagation. A source, born at each ReLU, adds to the third cumulant the sum over
 * its hubs of e Sym(P, U, U) + Sym(P, P, R). All sources' hubs are stacked on the first axis.
 */
import {
  cast,
  concatenate,
  equations,
  formula,
  gram,
  loop,
  multiply,
  named,
  routine,
  select,
  zeros,
  type Tensor,
} from '../../array'
import { VARIANCE_FLOOR } from '../gaussian'
import { centredPowers, edgeworthMoments, hermiteTable, tamed, type Neurons } from './edgeworth'
import { timesTogether } from './products'
import { present } from './spans'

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
    const { S, q, U, R, d, e } = equations(
      { ...neurons, ...terms, b, z3, F1, F2, pair, n: C.shape[0] },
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
  `The weights at the contest's scale, and the unit that the activations are then in. At any other scale float32
could not hold a deep layer's fourth cumulant.`,
  ({ weights, previous }: { weights: Tensor; previous?: Tensor }) => {
    const { W, unit } = equations(
      { weights, previous: previous ?? 1, n: weights.shape[0], floor: VARIANCE_FLOOR },
      { gain: 'sqrt(sum(weights^2) / (2 * n) + floor)', W: 'weights / gain', unit: 'previous * gain' },
    )
    return { W, unit }
  },
)

/** Each layer's means. */
export function thirdOrderChain(weights: readonly Tensor[]): Tensor[] {
  const n = weights[0].shape[0]
  const means: Tensor[] = []
  let state: (ReturnType<typeof thirdOrderPairs> & { m: Tensor; unit: Tensor }) | undefined
  let older: Sources | undefined
  loop('layer', 0, weights.length, (layer) => {
    const { W, unit } = levelled({ weights: weights[layer], previous: state?.unit })
    const M = gram(W)
    const [none, noPairs] = [zeros([n]), zeros([n, n])]
    const v = formula('max(diag(M), floor)', { M, floor: VARIANCE_FLOOR })
    let input = { mu: none, C: M, v, z3: none, z4: none, b: noPairs, K22: noPairs }
    if (state) {
      const { d } = state
      const grown = (old: Tensor | undefined, born?: Tensor): Tensor | undefined =>
        old || born ? concatenate(present([old && multiply(old, d), born])) : undefined
      const { P, U, R } = timesTogether(
        { P: grown(older?.P), U: grown(older?.U, state.U)!, R: grown(older?.R, state.R)! },
        W,
      )
      older = named({ P: concatenate(present([P, W])), U, R, e: concatenate(present([older?.e, state.e])) })
      input = equations(
        { ...state, W, M, tamed, read: sourceSlice(older), floor: VARIANCE_FLOOR },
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
    const { table } = hermiteTable({ mu: input.mu, v: input.v })
    const neurons = edgeworthMoments({ table, z3: input.z3, z4: input.z4 })
    const { C, b, z3, K22 } = input
    state = { ...thirdOrderPairs({ C, b, z3, K22, table, neurons }), m: neurons.m, unit }
    means.push(multiply(neurons.m, unit))
  })
  return means
}
