/** Steps 6 to 8 in order: all that a layer hands to the next. */
import { cast, equations, multiply, type Tensor } from '../../array'
import { nextCore } from './core'
import { prepareFeedback, type Feedback } from './core-feedback'
import { derivative, type Neurons } from './edgeworth'
import type { Activations } from './linear'
import { splitCore, type Core, type SplitCore } from './moving-core'
import { newborn } from './newborn'
import { pairMoments, pairTerms } from './pairs'
import { countOf } from './plan'
import type { Layer } from './pre-activations'
import type { Settings } from './settings'
import { foundBasis, shareOldLegs } from './shared-basis'
import type { Snapshot } from './slice'
import { withNewborn, type Sources } from './sources'
import { corner, first } from './spans'

export interface State {
  activations: Activations
  k4h: Tensor
  core: Core
  splitCore: SplitCore
  /** The star. */
  w: Tensor
  sources: Sources
  history: readonly Snapshot[]
  feedback?: Feedback
}

/** The merged leg divides by e, so e may not fall below this share of its Gaussian value. */
const LEAST_CURVATURE = 0.3

/** Gates what block C moves along, for as long as a later layer will bend the source. */
function withGatedReach(sources: Sources, d: Tensor, { bendGenerations }: Settings): Sources {
  const list = sources.list.map(({ bend, ...source }, born) => {
    const age = sources.list.length - born
    if (!bend || age > bendGenerations) return source
    const reach = age === 1 ? bend.reach : multiply(first(bend.reach, d.shape[0], 1), d)
    return { ...source, bend: { ...bend, reach } }
  })
  return { ...sources, list }
}

/** Founds the shared basis at its layer, and lets old legs join once every nested layer has it. */
function withSharing(
  sources: Sources,
  snapshot: Snapshot,
  layer: Layer,
  settings: Settings,
  isPenultimate: boolean,
): [Sources, Snapshot] {
  const { sharing } = settings
  if (!sharing || layer.index < sharing.foundedAt) return [sources, snapshot]
  const d = snapshot.d!
  const live = d.shape[0]
  if (layer.index === sharing.foundedAt) {
    const rank = Math.max(1, Math.min(countOf(sharing.rank, layer.W.shape[0]), live))
    const basis = foundBasis({ C: corner(layer.C, live), d, rank })
    snapshot = { ...snapshot, basis }
    sources = { ...sources, carried: { ...sources.carried, basis: multiply(basis, d) } }
  }
  const nested = settings.bendTerms ? settings.bendGenerations : 1
  const waited = layer.index + 1 - nested - sharing.foundedAt
  const isReady = waited >= 0 && waited % sharing.interval === 0 && sources.carried.basis!.shape[0] <= live
  return [isReady && !isPenultimate ? shareOldLegs(sources, sharing, nested + 1) : sources, snapshot]
}

export function passRelu(
  layer: Layer,
  state: State | undefined,
  settings: Settings,
  isPenultimate: boolean,
): State {
  const { C, b, gm, gr, ga, gv, z3, z4, vv, plan, index, reading } = layer
  const { gains } = settings
  const n = layer.W.shape[0]
  const table = first(layer.table, plan.columns, 1)
  const [G0, G1, G2, G3] = [0, 1, 2, 3].map((k) => derivative(cast(table, 'float32'), k))
  const paired = Object.fromEntries(
    Object.entries(layer.neurons).map(([name, x]) => [name, first(x, plan.columns)]),
  ) as Neurons
  const { m, variance, k4h } = paired
  const { d, e } = equations(
    { ...paired, G2, least: LEAST_CURVATURE },
    { d: 'clip(d, 0, 1)', e: settings.twoLegs ? 'max(e, least * G2)' : 'max(e, 0)' },
  )

  const terms = pairTerms({ C, b, gm, gr, ga, gv, gains })
  const moments = pairMoments({ ...terms, table, m, variance, k4h, z3, z4 })
  const { S, a1, a2, sf, k21, k31, row } = moments
  const onSphere = index === 0 && settings.sphere
  const chainWeight = index < settings.earlyCoreLayers ? 2 - (onSphere ? 4 / (n + 2) : 0) : undefined
  const { T, s0, ...forFeedback } = nextCore({
    ...{ ...terms, C, gm, gr, ga, gv, k31, row, vv },
    ...{ G0, G1, G2, G3, a1, a2, m, n, chainWeight, gain: gains.core },
  })
  const { x2, Q } = terms
  const born = newborn(layer, { ...paired, d, e, G0, x2, Q, S, sf, k21 }, settings)
  const feedback =
    settings.coreFeedback && reading && index + 1 >= settings.feedbackFrom
      ? prepareFeedback({
          ...{
            ...forFeedback,
            legs: reading.legs,
            K: reading.K,
            d,
            variance,
            hub: born.hub,
            hubs: plan.hubs,
          },
          vb: layer.vb,
          previous: state?.feedback && { y: state.feedback.y, inheritedR: state.feedback.inheritedR },
        })
      : undefined

  const gate = first(d, plan.live)
  const grown = withGatedReach(withNewborn(layer.sources, born, gate), gate, settings)
  const [sources, snapshot] = withSharing(
    grown,
    { ...layer.snapshot, d: gate },
    layer,
    settings,
    isPenultimate,
  )
  const { neurons, g, order } = layer
  return {
    activations: { m: neurons.m, variance: neurons.variance, S, g, order },
    ...{ k4h: neurons.k4h, core: { T, s0 }, w: born.w, sources, feedback },
    splitCore: splitCore({
      ...{ T, s0, S: settings.cutoffs && S, n, diagonalGain: gains.coreDiagonal },
      ...{ count: plan.coreRows, live: plan.live },
    }),
    history: [...(state?.history ?? []), snapshot],
  }
}
