/** Steps 2 and 3 in order: all that a layer reads from the sources. */
import { add, equations, multiply, subtract, type Tensor, type Value } from '../../array'
import { foldFeedback, readFeedback, type Feedback } from './core-feedback'
import type { LayerPlan } from './plan'
import type { Settings } from './settings'
import { nestedSlice, type Snapshot } from './slice'
import {
  eachLeg,
  readSources,
  writeOutRepair,
  type Moved,
  type Sources,
  type WithRepair,
  type WrittenOut,
} from './sources'
import { first, padded, within } from './spans'
import { treeTerms } from './tree-terms'

interface Input {
  sources: Sources & Moved
  history: readonly Snapshot[]
  feedback?: Feedback
  W: Tensor
  C: Tensor
  mu: Tensor
  gv: Tensor
  plan: LayerPlan
  isLast: boolean
  settings: Settings
}

export interface Reading {
  legs: WrittenOut
  K: WithRepair
  z3: Tensor
  /** The column sums of the whole slice. */
  rt: Tensor
  /** The plan's rows of the slice, in the live columns. */
  b: Tensor
  /** What the blocks add to z4 and to the core's diagonal. */
  dq: Value
  dga: Value
}

export const hasTrees = (layer: number, { treeTerms, treeFrom }: Settings): boolean =>
  treeTerms && layer >= treeFrom

/** The first source that block C bends at this layer, if any. */
function firstBent(layer: number, isLast: boolean, settings: Settings): number | undefined {
  const { bendTerms, bendFrom, bendGenerations, bendAtLastLayer } = settings
  if (!bendTerms || layer < bendFrom || (isLast && !bendAtLastLayer)) return undefined
  return Math.max(bendFrom - 1, layer - bendGenerations)
}

export function readThirdCumulant(input: Input): Reading {
  const { sources, history, feedback, W, C, plan, isLast, settings } = input
  const { list, e, beta } = sources
  const { gains } = settings
  const rows = plan.sliceRows
  const N = W.shape[0] + 4
  const legs = { ...sources.legs, ...(sources.B && { R: writeOutRepair(list, sources.B) }) }
  const { K, z3, rt } = readSources({ ...legs, e, beta })
  const narrowed = <Arrays extends WrittenOut>(arrays: Arrays): Arrays => ({
    ...arrays,
    ...eachLeg(arrays, (kind) => within(arrays[kind]!, rows, 1)),
    ...(arrays.R && { R: within(arrays.R, rows, 1) }),
  })
  const narrow = narrowed(legs)
  const { theta } = equations({ mu: within(input.mu, rows) }, { theta: 'mu / -3' })
  let J = narrowed(K)
  let [dq, dga]: Value[] = [0, 0]
  let folded: Record<'Fd' | 'radial', Tensor> | undefined

  if (feedback) {
    const { y, net, p0, p1, sb } = feedback
    const read = readFeedback({ y, net, p0, p1, sb, K, W, N })
    dga = multiply(read.dga, gains.feedback)
    if (gains.feedbackFold !== 0 && !isLast) {
      const scope = { theta, gv: within(input.gv, rows), gains, N }
      const { om } = equations(scope, { om: 'theta * gv * (3 * gains.feedbackFold / N)' })
      J = foldFeedback({ J, legs: narrow, y, om, e, beta })
      const live = (x: Tensor): Tensor => first(x, history.at(-2)!.live)
      const at = (x: Tensor): Tensor => within(x, rows, x.shape.length - 1)
      folded = equations(
        { ...read, net, p0, p1, sb, om, W, live, at, C: first(within(C, rows), plan.live, 1) },
        {
          Fd: 'om * (live(net)↓ * live(at(W)) + live(p1) ⊗ at(u0) + live(p0) ⊗ at(u1))',
          radial: '(sb * om)↓ * C',
        },
      )
    }
  }
  if (hasTrees(list.length, settings)) {
    const trees = treeTerms(list.slice(-settings.treeSources), narrow, J, { theta, N, gains })
    dq = trees.dq
    if (gains.treeFold !== 0 && !isLast) J = trees.J
  }
  const bentFrom = firstBent(list.length, isLast, settings)
  const nested = nestedSlice({
    ...{ sources, history, J, legs: narrow, rows, theta, isLast, settings, Fd: folded?.Fd },
    ...{ nestFrom: bentFrom ?? list.length - 1, isBent: bentFrom !== undefined },
  })
  dq = dq === 0 ? nested.dq : add(dq, nested.dq)
  return {
    ...{ legs, K, z3, rt, dga },
    b: folded ? subtract(nested.b, folded.radial) : nested.b,
    dq: typeof dq === 'number' ? dq : padded(dq, plan.columns, rows.start),
  }
}
