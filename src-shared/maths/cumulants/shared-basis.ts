/**
 * A product of many layers has few directions left, so old legs are held as coefficients of one basis, and only
 * the basis moves. The legs U and X are covariances, which lose their rank some layers before P does.
 */
import { concatenate, equations, formula, qr, routine, transpose, type Tensor } from '../../array'
import { timesTogether } from './products'
import type { Sharing } from './settings'
import { KINDS, factoredRows, type Kind, type Legs, type Sources } from './sources'
import { anyWithin, first, present } from './spans'

export const foundBasis = routine(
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
export function shareOldLegs(sources: Sources, sharing: Sharing, youngest: number): Sources {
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
