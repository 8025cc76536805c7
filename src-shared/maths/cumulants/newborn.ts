/** Step 8 in order: the newborn source, with what blocks T and C keep about it, and the next star. */
import { equations, formula, multiply, select, stack, type Tensor } from '../../array'
import { bendRecord } from './bend-terms'
import { newbornLegs } from './birth'
import type { Neurons } from './edgeworth'
import type { Layer } from './pre-activations'
import { mendByRepair, mendByStar, sliceGap } from './repair'
import type { Settings } from './settings'
import type { Newborn } from './sources'
import { first, spread, within } from './spans'
import { treeRecord } from './tree-terms'

type Known = Neurons & Record<'G0' | 'x2' | 'Q' | 'sf' | 'S' | 'k21', Tensor>

export function newborn(
  layer: Layer,
  known: Known,
  settings: Settings,
): Newborn & Record<'w' | 'hub', Tensor> {
  const { C, b, b0, z3, pv, vv, gm, gv, W, index } = layer
  const { gains, sweeps, twoLegs } = settings
  const { hubs, columns } = layer.plan
  const { G0, x2, Q, sf, S, k21, ...neurons } = known
  const { m, d, e, f, k3h } = neurons
  const legs = newbornLegs({ C, b, x2, Q, d, e, f, sf, hubs, gains })
  const { hub, keptHub, bends, half, merged } = legs
  const masked = (mask: Tensor): Pick<Newborn, 'U' | 'X'> =>
    twoLegs ? { U: merged } : equations({ mask, ...legs }, { U: 'mask↓ * U', X: 'mask↓ * X' })
  // A row of weights is as good as a random vector, and keeps the guesses independent where every mean is 0.
  const mu = formula('mu + noise', { mu: first(layer.mu, columns), noise: first(select(W, 0, 0), columns) })

  const gap = sliceGap({ ...masked(legs.kept), k21, k3h, b, z3, pv, C, d, e })
  const toMend = { gap, S, hub, keptHub, hubs, sweeps, gain: gains.star }
  const mending = settings.repair
    ? mendByRepair({ ...toMend, C, gm, gv, pv, d, e, guess: stack([e, multiply(d, mu)]) })
    : mendByStar(toMend)

  const isRead = settings.treeTerms && index + settings.treeSources >= settings.treeFrom
  const tree = isRead ? treeRecord({ ...neurons, hub, bends, half, merged, hubs, n: W.shape[0] }) : undefined
  const shift = twoLegs ? formula('bends * d - diag(merged)', { bends, d, merged }) : undefined
  const bend =
    settings.bendTerms && index >= settings.bendFrom - 1
      ? bendRecord({ b0, guess: [mu, vv, hub, d], G0, m, d, e, shift, hubs, sweeps })
      : undefined
  const { U, X } = masked(legs.kinked)
  const source = { hubs, weight: spread(hub, hubs), tree, bend }
  return { ...mending, source, U: within(U, hubs), X: X && within(X, hubs), e: within(e, hubs), hub }
}
