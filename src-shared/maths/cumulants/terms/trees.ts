/**
 * Tree terms: the fourth cumulant that a ReLU creates along trees of correlations, read elementwise from the legs
 * of the source born there, less the part that the core already holds.
 */
import {
  add,
  concatenate,
  equations,
  formula,
  multiply,
  routine,
  together,
  type Tensor,
} from '../../../array'
import { addToRows, namedRows, padded, spread, within, type Span } from '../../spans'
import type { Settings } from '../settings'
import type { Neurons } from '../theory/edgeworth'
import type { Core } from '../theory/moving-core'
import { membership, spanOf, type Legs, type WithRepair } from '../theory/sources'
import type { Term } from './term'

interface Birth extends Neurons {
  /** Masks: the hubs, and those of them that bend. */
  hub: Tensor
  bends: Tensor
  /** The merged leg is bends U + half X. Its diagonal is kappa. */
  half: Tensor
  merged: Tensor
  hubs: Span
  n: number
}

const RECORD = ['c22', 'c31', 'c13', 'c40', 'i11', 'i20', 'i02', 'bends', 'half', 'kappa'] as const
type TreeRecord = Record<(typeof RECORD)[number], Tensor>

const treeRecord = routine(
  'treeRecord',
  `Tree terms: for each hub, the weights c of the trees that meet there, and the weights i of their traces. The rows are
${RECORD.join(', ')}.`,
  ({ hubs, ...birth }: Birth) => {
    const sums = equations(birth, {
      V2: 'off(merged)^2',
      cn: 'rs(V2)',
      kappa: 'diag(merged)',
      c22: '12 * bends * (d * (1 - d) - m * e)',
    })
    const known = { ...birth, ...sums, N: birth.n + 4 }
    const record = together(() => {
      const weights = equations(known, {
        c31: '12 * bends * (1 - d) * (variance - m^2)',
        c13: '4 * bends * f',
        tb: 'c22 @ cn / (n - 1)',
        c40: 'hub * (c22 @ V2 + c22 * cn - tb) / (n - 2)',
        i11: 'c13 * cn * (-3 / N)',
        i20: '(hub * tb - c22 * cn - 6 * c40) / N',
        i02: 'c22 / -N',
      })
      return RECORD.map((name) => ({ ...known, ...weights })[name])
    })
    return spread(record, hubs)
  },
)

const singleNeuronKurtosis = routine(
  'singleNeuronKurtosis',
  "The part of z4 that comes from each earlier neuron's own fourth cumulant, beyond what the core gives it.",
  (input: Core & { k4h: Tensor; W: Tensor; gv: Tensor }) => {
    const n = input.W.shape[0]
    return equations(
      { ...input, n, N: n + 4, padded },
      {
        r: 'k4h - 6 * (padded(diag(T), n) + s0)',
        p: 'r * (N / (n - 2)) - sum(r) * (3 / ((n - 1) * (n - 2)))',
        dq: 'p @ W^4 + gv * (gv * (sum(p) * (3 / ((n + 2) * N))) - (p @ W^2) * (6 / N))',
      },
    ).dq
  },
)

interface Reading extends Legs, TreeRecord {
  weight: Tensor
  /** [sources][hubs]: 1 where the hub is the source's. */
  own: Tensor
  theta: Tensor
  N: number
}

const readTrees = routine(
  'readTrees',
  `Tree terms: their part dq of each neuron's fourth cumulant z4,
and their fold: a (3,1) slice of the fourth cumulant acts on the covariance as
theta times a (2,1) slice of the third does, so gP and gV ride on the products that give b.`,
  (reading: Reading) => {
    const { dq, gP, gV } = equations(
      { ...reading },
      {
        V: '(has(X) ? bends↓ * U + half↓ * X : U) - kappa↓ * P',
        PP: 'P^2',
        PV: 'P * V',
        nn: '(own * weight) @ PP',
        im: '(own * i11) @ PV + (own * i20) @ PP + (own * i02) @ V^2',
        c13V: 'c13↓ * V',
        mixed: 'V * (c13V + (2 * c22)↓ * P) + (own * i11).T @ nn',
        dP: 'V * mixed + P * ((4 * c40)↓ * PP + (own * weight).T @ (2 * im) + (own * i20).T @ (2 * nn))',
        dV: 'P * mixed + 2 * PV * c13V + (own * i02).T @ (2 * nn) * V',
        dq: 'cs(P * dP + V * dV) / 4 + c31 @ (PP * PV) - cs(nn * ((own * c31) @ PV)) * (3 / N)',
        gV: 'theta / 4 * dV',
        gP: 'theta / 4 * dP - kappa↓ * gV',
      },
    )
    return { dq, gP, gV }
  },
)

export function treeTerms({ treeFrom, treeSources }: Settings): Term {
  /** By the layer of birth, for the sources that a later layer reads. */
  const births: Record<'record' | 'weight', Tensor>[] = []
  return {
    record({ layer: { index, plan, W }, neurons, newborn: { hub, bends, half, merged } }) {
      if (index + treeSources < treeFrom) return
      const record = treeRecord({ ...neurons, hub, bends, half, merged, hubs: plan.hubs, n: W.shape[0] })
      births[index] = { record, weight: spread(hub, plan.hubs) }
    },
    read({ layer, sources, narrow: { P, U, X }, theta, N }) {
      if (layer.index < treeFrom) return undefined
      const { gains } = layer
      const [list, kept] = [sources.list.slice(-treeSources), births.slice(-treeSources)]
      const rows = spanOf(list)
      const records = namedRows(
        concatenate(
          kept.map(({ record }) => record),
          1,
        ),
        RECORD,
      )
      const { dq, gP, gV } = readTrees({
        ...records,
        ...{ P: within(P, rows), U: within(U, rows), X: X && within(X, rows) },
        ...{
          weight: concatenate(kept.map(({ weight }) => weight)),
          own: membership(list),
          N,
          theta: multiply(theta, gains.treeFold),
        },
      })
      const fold = (J: WithRepair): WithRepair => {
        const plus = (old: Tensor, term: Tensor): Tensor => addToRows(old, rows.start, term)
        const scope = { ...records, gV }
        const edits = J.X
          ? { U: plus(J.U, formula('bends↓ * gV', scope)), X: plus(J.X, formula('half↓ * gV', scope)) }
          : { U: plus(J.U, gV) }
        return { ...J, ...edits, P: plus(J.P, gP) }
      }
      return {
        fold: gains.treeFold !== 0 && !layer.isLast ? fold : undefined,
        finish: (sums) => ({ ...sums, dq: add(sums.dq, multiply(dq, gains.tree)) }),
      }
    },
  }
}

export function singleNeuronTerm({ treeFrom }: Settings): Term {
  let before: Core & { k4h: Tensor }
  let dq: Tensor | undefined
  return {
    record: ({ layer, core: { T, s0 } }) => void (before = { T, s0, k4h: layer.neurons.k4h }),
    read({ layer: { index, gains }, W, gv }) {
      const isOff = index < treeFrom || gains.single === 0
      dq = isOff ? undefined : multiply(gains.single, singleNeuronKurtosis({ ...before, W, gv }))
      return undefined
    },
    replaceHeld: { z4: ({ held }) => dq && add(held.z4, dq) },
  }
}
