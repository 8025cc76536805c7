/**
 * A product of many layers has few directions left, so old legs are held as coefficients of one basis, and only
 * the basis moves. The legs U and X are covariances, which lose their rank some layers before P does.
 */
import {
  concatenate,
  equations,
  formula,
  multiply,
  qr,
  routine,
  transpose,
  type Tensor,
} from '../../../array'
import { timesTogether } from '../products'
import type { Settings, Sharing } from '../settings'
import { KINDS, factoredRows, type Kind, type Legs, type Sources } from '../theory/sources'
import { anyWithin, corner, first, present } from '../../spans'
import { countOf } from './plan'

const foundBasis = routine(
  'foundBasis',
  'Rows that span about the leading directions of the gated correlations. They are not gated yet themselves.',
  ({ C, d, rank }: { C: Tensor; d: Tensor; rank: number }) => {
    const { Q } = qr(formula('(d↓ * C).T @ (d↓ * sketch)', { C, d, sketch: first(C, rank, 1) }))
    return formula('(d↓ * Q).T @ C', { Q, d, C })
  },
)

/** Float32 cannot tell a direction that is this much weaker than the first from rounding. */
const WEAKEST = 1e-5

const leastSquares = routine(
  'leastSquares',
  `The matrix that takes a row to its coefficients in the basis, by QR, since the basis grows ill-conditioned
with depth. A direction that has faded gets no weight.`,
  ({ basis }: { basis: Tensor }) => {
    const { Q, R } = qr(transpose(basis))
    return equations(
      { Q, R, first, WEAKEST },
      {
        sizes: 'abs(diag(R))',
        pivots: 'sizes > WEAKEST * first(sizes, 1) ? diag(R) : 1e30',
        inverse: 'solve(wd(R, pivots), Q.T).T',
      },
    ).inverse
  },
)

/** Moves into the basis the legs of the sources that will have reached their age at the next layer. */
function shareOldLegs(sources: Sources, sharing: Sharing, youngest: number): Sources {
  const { list, carried } = sources
  const entering: Partial<Legs> = {}
  const staying: Partial<Legs> = {}
  for (const kind of KINDS) {
    const leg = carried[kind]
    const age = Math.max(youngest, kind === 'P' ? sharing.jacobianAge : sharing.covarianceAge)
    if (!leg || age > list.length) continue
    const count = list[list.length - age].rows.stop - factoredRows(sources, kind)
    entering[kind] = first(leg, count)
    staying[kind] = anyWithin(leg, { start: count, stop: leg.shape[0] })
  }
  if (Object.keys(entering).length === 0) return sources
  const coefficients = timesTogether(entering, leastSquares({ basis: carried.basis! }))
  const factored = { ...sources.factored }
  for (const kind of Object.keys(entering) as Kind[]) {
    factored[kind] = concatenate(present([factored[kind], coefficients[kind]]))
  }
  return { ...sources, carried: { ...carried, ...staying }, factored }
}

interface Gated {
  index: number
  n: number
  C: Tensor
  /** Of each live neuron. */
  d: Tensor
  isPenultimate: boolean
}

/** Founds the shared basis at its layer, and lets old legs join once every nested layer has it. */
export function withSharing(
  given: Sources,
  { index, n, C, d, isPenultimate }: Gated,
  { sharing, bendTerms, bendGenerations }: Settings,
): { sources: Sources; basis?: Tensor } {
  if (!sharing || index < sharing.foundedAt) return { sources: given }
  const [live] = d.shape
  const rank = Math.max(1, Math.min(countOf(sharing.rank, n), live))
  const basis = index === sharing.foundedAt ? foundBasis({ C: corner(C, live), d, rank }) : undefined
  const sources = basis ? { ...given, carried: { ...given.carried, basis: multiply(basis, d) } } : given
  const nested = bendTerms ? bendGenerations : 1
  const waited = index + 1 - nested - sharing.foundedAt
  const isReady = waited >= 0 && waited % sharing.interval === 0 && sources.carried.basis!.shape[0] <= live
  return { sources: isReady && !isPenultimate ? shareOldLegs(sources, sharing, nested + 1) : sources, basis }
}
