/**
 * The tree feed. A ReLU turns κ4(j, j, b, c) into new skew, and the trees through a young source's hubs have the form
 * of that source. So they are added to its leg U, and need no product.
 */
import { concatenate, equations, routine, together, type Tensor } from '../../../array'
import { first, namedRows, within } from '../../spans'
import type { Settings } from '../settings'
import type { Neurons } from '../theory/edgeworth'
import { factoredRows, membership, spanOf, type Legs } from '../theory/sources'
import type { Term } from './term'

const RECORD = ['w31', 'w22', 'w13', 'kappa', 'bends', 'half'] as const

const feedRecord = routine(
  'feedRecord',
  `The tree feed: for each hub, the weights of its trees over its curvature. The rows are ${RECORD.join(', ')}.`,
  (birth: Neurons & Record<'bends' | 'half' | 'merged', Tensor>) => {
    const known = { ...birth, ...equations(birth, { kappa: 'diag(merged)' }) }
    return together(() => {
      const weights = equations(known, {
        w31: '3 * half * (1 - d) * (variance - m^2)',
        w22: '4 * half * (d * (1 - d) - m * e)',
        w13: 'half * f',
      })
      return RECORD.map((name) => ({ ...known, ...weights })[name])
    })
  },
)

const readFeed = routine(
  'readFeed',
  "The tree feed: what it adds to U. The mean of P² over a source's hubs is taken out, since the core holds that.",
  (reading: Legs & Record<(typeof RECORD)[number] | 'own' | 'weights', Tensor>) =>
    equations(
      { ...reading },
      {
        V: '(has(X) ? bends↓ * U + half↓ * X : U) - kappa↓ * P',
        PP: 'P^2',
        usual: 'own.T @ (own / rs(own)↓ @ PP)',
        fed: '(w31↓ * (PP - usual) + V * (w22↓ * P + w13↓ * V)) * weights',
      },
    ).fed,
)

export function treeFeed({ treeSources }: Settings): Term {
  /** By the layer of birth. */
  const records: Tensor[] = []
  return {
    record({ layer: { index, plan }, neurons, newborn: { bends, half, merged } }) {
      records[index] = within(feedRecord({ ...neurons, bends, half, merged }), plan.hubs, 1)
    },
    feed({ layer: { index, plan, gains, sources }, neurons }) {
      if (!sources || gains.treeFeed === 0) return undefined
      const young = sources.list
        .slice(-treeSources)
        .filter(({ rows }) => rows.start >= factoredRows(sources, 'U'))
      const rows = spanOf(young)
      const part = (leg: Tensor): Tensor => first(within(leg, rows), plan.live, 1)
      const { P, U, X } = sources.legs
      const fed = readFeed({
        ...namedRows(concatenate(records.slice(index - young.length, index), 1), RECORD),
        ...{ P: part(P), U: part(U), X: X && part(X), own: membership(young) },
        ...equations({ e: first(neurons.e, plan.live), gains }, { weights: 'e * gains.treeFeed' }),
      })
      return { fed, row: rows.start, column: 0 }
    },
  }
}
