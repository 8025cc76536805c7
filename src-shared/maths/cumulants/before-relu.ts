/** Stages 1 to 5 in order: from one layer's activations to the next one's cumulants, and each neuron's ReLU. */
import { diagonal, equations, named, ones, stack, zeros, type Tensor } from '../../array'
import { first, padded, present, within } from '../spans'
import type { Gains } from './gains'
import { throughWeights } from './products'
import { orderOf, type LayerPlan } from './savings/plan'
import { forAllNeurons, unpairedVariance, wholeSlice } from './savings/stand-ins'
import type { Settings } from './settings'
import type { Cumulants, Linear, PreActivations, State } from './state'
import type { Reading, Sums, Term } from './terms/term'
import { edgeworthMoments, hermiteTable, tamed } from './theory/edgeworth'
import { inputMap, linearMap, regauged } from './theory/linear'
import { moveCore } from './theory/moving-core'
import { nestedSlice, type Snapshot } from './theory/slice'
import {
  KINDS,
  eachLeg,
  readSources,
  writeOutLegs,
  writeOutRepair,
  type MovedSources,
  type WrittenOut,
} from './theory/sources'
import { fitStar, starSlice } from './theory/star'
import type { Published } from './values'

/** What every stage of one layer works with. */
export interface Context {
  published: Published
  plan: LayerPlan
  isLast: boolean
  gains: Gains
  settings: Settings
  terms: readonly Term[]
}

function passWeights(
  weights: Tensor,
  state: State | undefined,
  { published, plan, isLast, gains, settings }: Context,
): Linear {
  const [n] = weights.shape
  let mapped = state
    ? linearMap({
        ...{ weights, previous: state.activations, columns: plan.columns },
        ...{ orderOf: (mu: Tensor) => orderOf(mu, plan, isLast), unpairedVariance },
      })
    : inputMap({ weights })
  const moments = (): Record<'preMean' | 'preVariance' | 'preCovariance', Tensor> => {
    published.basis = { order: mapped.order, gauge: mapped.g, sphere: settings.sphere ? n : undefined }
    return { preMean: mapped.mu, preVariance: ones([n]), preCovariance: mapped.C }
  }
  const { preMean: mu = mapped.mu, preVariance: v, preCovariance: C = mapped.C } = published.offer(moments())
  mapped = v ? regauged({ ...mapped, mu, C, v }) : { ...mapped, mu }
  published.show({
    ...moments(),
    alpha: mapped.mu,
    correlation: mapped.C,
    gauge: mapped.g,
    tracked: () => padded(ones([plan.columns]), n),
  })
  return { ...mapped, index: published.index, isLast, plan, gains }
}

/** The input has no third cumulant. On the sphere it has a fourth. */
function ofInput({ W, C }: Linear, { sphere }: Settings): Cumulants {
  const n = W.shape[0]
  const [none, noPairs] = [zeros([n]), zeros([n, n])]
  const core = equations(
    { W, C, size: sphere ? -1 / (n + 2) : 0 },
    { gv: 'cs(W^2)', gm: 'size * C', ga: 'diag(gm)', z4: '6 * ga * gv' },
  )
  return {
    ...core,
    gr: C,
    z3: none,
    pv: none,
    vb: none,
    vv: none,
    b: noPairs,
    b0: noPairs,
    snapshot: { W, live: n },
  }
}

/** The sources and the core after the weights, from one product. */
function moveAll({ sources, core }: State, W: Tensor): { sources: MovedSources; coreRows: Tensor } {
  const live = first(W, core.rows.shape[1])
  const { coreRows, ...carried } = throughWeights({ ...sources.carried, coreRows: core.rows }, live)
  const newestP = within(W, sources.list.at(-1)!.hubs)
  return {
    sources: { ...sources, ...writeOutLegs({ carried, factored: sources.factored, newestP }) },
    coreRows,
  }
}

/** The slice's rows, with all that the terms add while it is formed. */
function sliceWithTerms(
  reading: Omit<Reading, 'rows' | 'narrow' | 'theta'>,
  history: readonly Snapshot[],
  terms: readonly Term[],
): Sums {
  const { layer, sources, legs, K } = reading
  const rows = layer.plan.sliceRows
  const narrowed = <Arrays extends WrittenOut>(arrays: Arrays): Arrays => ({
    ...arrays,
    ...eachLeg(arrays, (kind) => within(arrays[kind]!, rows, 1)),
    ...(arrays.R && { R: within(arrays.R, rows, 1) }),
  })
  const { theta } = equations({ mu: within(layer.mu, rows) }, { theta: 'mu / -3' })
  const whole = { ...reading, rows, theta, narrow: narrowed(legs) }
  const additions = present(terms.map((term) => term.read?.(whole)))
  const b = nestedSlice({
    ...{ sources, history },
    J: additions.reduce((J, { fold }) => fold?.(J) ?? J, narrowed(K)),
    nestFrom: Math.min(sources.list.length - 1, ...present(additions.map(({ nestFrom }) => nestFrom))),
    answer: (query) => additions.reduce((asked, { answer }) => answer?.(asked) ?? asked, query),
  })
  return additions.reduce<Sums>((sums, { finish }) => finish?.(sums) ?? sums, { b, dq: 0, dga: 0 })
}

function ofHidden(layer: Linear, state: State, { settings: { sweeps }, terms }: Context): Cumulants {
  const { C, plan } = layer
  const W = first(layer.W, plan.columns, 1)
  const { gv, pv } = equations(
    { W, w: state.w, paired: first(W, state.w.shape[0]) },
    { gv: 'cs(W^2)', pv: 'w @ paired' },
  )
  const { sources, coreRows } = moveAll(state, W)
  const snapshot = { W, live: plan.live, legs: sources.legs, B: sources.B, basis: sources.basis }
  const legs = { ...sources.legs, ...(sources.B && { R: writeOutRepair(sources.list, sources.B) }) }
  const { K, ...traces } = readSources({ ...legs, e: sources.e, beta: sources.beta })
  const reading = { layer, W, gv, liveRows: state.history.at(-1)!.live, sources, legs, K, N: W.shape[0] + 4 }
  const { b, dq, dga } = sliceWithTerms(reading, [...state.history, snapshot], terms)

  const core = moveCore({ ...state.core, rows: coreRows, W, C, columns: plan.coreColumns })
  const { vb } = named({ vb: fitStar({ M: C, y: traces.rt, sweeps }) })
  const cumulants = equations(
    {
      ...{ traces, core, dga, C, gv, pv, vb, tamed, starSlice },
      ofSources: wholeSlice(b, plan.sliceRows, vb, C),
      dq: typeof dq === 'number' ? dq : padded(dq, plan.columns, plan.sliceRows.start),
    },
    {
      vv: 'vb + pv',
      b0: 'wd(ofSources, traces.z3)',
      b: 'tamed(b0 + starSlice(pv, C))',
      z3: 'traces.z3 + 3 * pv',
      ga: 'core.ga + dga',
      gm: 'wd(core.gm, ga)',
      z4: '6 * ga * gv + dq',
    },
  )
  return { ...cumulants, gv, pv, vb, sources, snapshot }
}

function showSources(published: Published, { legs, list, e }: MovedSources): void {
  const all = present(KINDS.map((kind) => legs[kind]))
  published.show({
    legs: () => stack(all),
    newestLegs: () => stack(all.map((leg) => within(leg, list.at(-1)!.rows))),
    hubCurvature: e,
  })
}

/** Gives steps the cumulants as the series has them, and then for every neuron, with any that diverged dropped. */
function afterSteps(
  { mu, index }: Linear,
  cumulants: Cumulants,
  published: Published,
): { cumulants: Cumulants; all: Record<'z3' | 'z4', Tensor> } {
  const { gv, pv, vb, sources } = cumulants
  published.show({ weightNorms: gv, movedStar: pv, sliceStar: vb })
  if (sources) showSources(published, sources)
  const { z3, z4, b, gm } = cumulants
  const own = { z3, z4, slice: b, core: gm, ...published.offer({ z3, z4, slice: b, core: gm }) }
  const tame = (x: Tensor): Tensor => (index > 0 ? tamed(x) : x)
  const paired = named({ z3: tame(own.z3), z4: tame(own.z4) })

  const extended = forAllNeurons(mu, paired.z3, paired.z4)
  published.show(extended)
  const { skew, kurtosis } = published.offer({ skew: extended.z3, kurtosis: extended.z4 })
  const all = { z3: skew ?? extended.z3, z4: kurtosis ?? extended.z4 }
  published.show(all)
  const [columns] = z3.shape
  return {
    all,
    cumulants: {
      ...{ ...cumulants, b: own.slice, gm: own.core },
      ga: own.core === gm ? cumulants.ga : diagonal(own.core),
      z3: skew ? first(skew, columns) : paired.z3,
      z4: kurtosis ? first(kurtosis, columns) : paired.z4,
    },
  }
}

export function beforeRelu(weights: Tensor, state: State | undefined, context: Context): PreActivations {
  const layer = passWeights(weights, state, context)
  const computed = state ? ofHidden(layer, state, context) : ofInput(layer, context.settings)
  const { cumulants, all } = afterSteps(layer, computed, context.published)
  const { table } = hermiteTable({ mu: layer.mu })
  return { ...layer, ...cumulants, table, neurons: edgeworthMoments({ table, ...all }), allZ3: all.z3 }
}
