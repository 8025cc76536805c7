/** Steps 2 to 5 in order: the cumulants of a layer's pre-activations, and each neuron's ReLU. */
import { concatenate, equations, matmul, slice, zeros, type Tensor } from '../../array'
import { edgeworthMoments, hermiteTable, tamed, type Neurons } from './edgeworth'
import type { linearMap } from './linear'
import { moveCore } from './moving-core'
import type { LayerPlan } from './plan'
import { timesTogether } from './products'
import type { State } from './relu'
import type { Settings } from './settings'
import type { Snapshot } from './slice'
import { writeOutLegs, type Moved, type Sources } from './sources'
import { first, overlay, within } from './spans'
import { fitStar, starSlice } from './star'
import { hasTrees, readThirdCumulant, type Reading } from './third-cumulant'
import { singleNeuronKurtosis } from './tree-terms'

type Mapped = ReturnType<typeof linearMap> & { index: number; isLast: boolean; plan: LayerPlan }

/** All over the plan's columns. */
interface Cumulants extends Record<
  'z3' | 'z4' | 'pv' | 'vb' | 'vv' | 'ga' | 'gv' | 'b' | 'b0' | 'gm',
  Tensor
> {
  gr?: Tensor
  sources?: Sources & Moved
  reading?: Reading
  snapshot: Snapshot
}

export type Layer = Mapped & Cumulants & { table: Tensor; neurons: Neurons; allZ3: Tensor }

/** The input has no third cumulant. On the sphere it has a fourth. */
function ofInput({ W, C }: Mapped, { sphere }: Settings): Cumulants {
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
function moveAll({ sources, splitCore }: State, W: Tensor): { sources: Sources & Moved; coreRows: Tensor } {
  const live = first(W, splitCore.rows.shape[1])
  const { coreRows, ...carried } = timesTogether({ ...sources.carried, coreRows: splitCore.rows }, live)
  const list = sources.list.map(({ bend, ...source }) => ({
    ...source,
    bend: bend && { ...bend, reach: matmul(first(bend.reach, live.shape[0], 1), live) },
  }))
  const moved = writeOutLegs({ carried, factored: sources.factored, newestP: within(W, list.at(-1)!.hubs) })
  return { sources: { ...sources, list, ...moved }, coreRows }
}

function ofHidden(mapped: Mapped, state: State, settings: Settings): Cumulants {
  const { C, mu, plan, isLast } = mapped
  const { gains, sweeps } = settings
  const W = first(mapped.W, plan.columns, 1)
  const { gv, pv } = equations(
    { W, w: state.w, paired: first(W, state.w.shape[0]) },
    { gv: 'cs(W^2)', pv: 'w @ paired' },
  )

  const { sources, coreRows } = moveAll(state, W)
  const snapshot = { W, live: plan.live, legs: sources.legs, B: sources.B, basis: sources.basis }
  const history = [...state.history, snapshot]
  const { feedback } = state
  const reading = readThirdCumulant({ sources, history, feedback, W, C, mu, gv, plan, isLast, settings })

  const core = moveCore({ ...state.splitCore, rows: coreRows, W, C, columns: plan.coreColumns })
  const single =
    hasTrees(mapped.index, settings) && gains.single !== 0
      ? singleNeuronKurtosis({ ...state.core, k4h: state.k4h, W, gv })
      : 0
  const filled = (star: Tensor): Tensor => overlay(starSlice(star, C), plan.sliceRows.start, reading.b)
  const fit = (y: Tensor): Tensor => fitStar({ M: C, y, sweeps })
  const cumulants = equations(
    { reading, core, single, gains, C, gv, pv, tamed, filled, fit, starSlice },
    {
      // The star of the sources' trace stands in for the rows and columns of the slice that were skipped.
      vb: 'fit(reading.rt)',
      vv: 'vb + pv',
      b0: 'wd(filled(vb), reading.z3)',
      b: 'tamed(b0 + starSlice(pv, C))',
      z3: 'tamed(gains.skew * (reading.z3 + 3 * pv))',
      ga: 'core.ga + reading.dga',
      gm: 'wd(core.gm, ga)',
      z4: 'tamed(gains.kurtosis * (6 * ga * gv + reading.dq + gains.single * single))',
    },
  )
  return { ...cumulants, gv, pv, sources, reading, snapshot }
}

/** Neurons beyond the plan's columns take the others' trend: z3 in proportion to mu, and the mean z4. */
function forAllNeurons({ mu }: Mapped, { z3, z4 }: Cumulants): { z3: Tensor; z4: Tensor } {
  const known = z3.shape[0]
  if (known === mu.shape[0]) return { z3, z4 }
  const trend = equations(
    { z3, z4, near: first(mu, known), far: slice(mu, 0, known), none: zeros([mu.shape[0] - known]) },
    { z3: 'far * ((z3 @ near) / (near @ near + 1))', z4: 'none + mean(z4)' },
  )
  return { z3: concatenate([z3, trend.z3]), z4: concatenate([z4, trend.z4]) }
}

export function preActivations(mapped: Mapped, state: State | undefined, settings: Settings): Layer {
  const cumulants = state ? ofHidden(mapped, state, settings) : ofInput(mapped, settings)
  const all = forAllNeurons(mapped, cumulants)
  const { table } = hermiteTable({ mu: mapped.mu })
  return { ...mapped, ...cumulants, table, neurons: edgeworthMoments({ table, ...all }), allZ3: all.z3 }
}
