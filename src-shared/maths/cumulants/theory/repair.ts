/** Stage 8: the star and the repair, which mend the entries of the third cumulant that repeat an index. */
import { concatenate, equations, expand, formula, routine, type Tensor } from '../../../array'
import { lowRank } from './low-rank'
import { padded, within, type Span } from '../../spans'
import { fitStar, starSlice, starTrace } from './star'

interface GapInput extends Record<'k21' | 'k3h' | 'b' | 'z3' | 'pv' | 'C' | 'd' | 'e' | 'U', Tensor> {
  X?: Tensor
}

export const sliceGap = routine(
  'sliceGap',
  'The slice after the ReLU, less what the gated older sources and the newborn legs give it.',
  (input: GapInput) =>
    equations(
      { ...input, starSlice },
      {
        older: 'b - starSlice(pv, C)',
        byHub: 'has(X) ? (2 * e * diag(U) + diag(X))↓ * U + diag(U)↓ * X : (2 * e * diag(U))↓ * U',
        byOthers: 'has(X) ? U * (e↓ * U + X) : e↓ * U^2',
        gap: 'wd(k21 - older * (d^2 ⊗ d), k3h - d^3 * (z3 - 3 * pv)) - byHub - byOthers.T',
      },
    ).gap,
)

export const starOfGap = routine(
  'starOfGap',
  "The star that has the gap's column sums.",
  ({ S, gap, keptHub, sweeps }: Record<'S' | 'gap' | 'keptHub', Tensor> & { sweeps: number }) =>
    fitStar({ M: S, y: formula('cs(gap) - keptHub * diag(gap)', { gap, keptHub }), sweeps }),
)

export const starOfCumulants = routine(
  'starOfCumulants',
  'The star that the fourth cumulant and the last star give.',
  ({
    S,
    sweeps,
    ...input
  }: Record<'S' | 'C' | 'gm' | 'gv' | 'pv' | 'd' | 'e', Tensor> & { sweeps: number }) => {
    const { y } = equations(
      { ...input, starTrace },
      { gates: 'd ⊗ d', y: 'starTrace(e * gv / 2, gm * gates) + starTrace(d * pv, C * gates)' },
    )
    return fitStar({ M: S, y, sweeps })
  },
)

interface MendInput extends Record<'gap' | 'S' | 'w' | 'hub', Tensor> {
  hubs: Span
}

interface Mending {
  beta: Tensor
  repair?: { A: Tensor; B: Tensor }
}

export const diagonalRepair = routine(
  'diagonalRepair',
  'The diagonal beta of the gap that the star w leaves.',
  ({ hubs, ...input }: MendInput): Mending => ({
    beta: within(formula('hub * (diag(gap) - 3 * diag(S) * w)', input), hubs),
  }),
)

export const thinRepair = routine(
  'thinRepair',
  `The gap that the star w leaves, as rank 2, plus one row y that keeps every column sum exact, plus the diagonal
beta. Neurons that are not kept hand their sums to y.`,
  ({
    hubs,
    sweeps,
    guess,
    ...input
  }: MendInput & Record<'keptHub' | 'guess', Tensor> & { sweeps: number }): Mending => {
    const at = (x: Tensor): Tensor => within(x, hubs)
    const { wrong, R0 } = equations(
      { ...input, starSlice },
      { wrong: 'gap - starSlice(w, S)', R0: 'hub↓ * off(wrong)' },
    )
    const low = lowRank({ M: at(R0), guess, sweeps })
    const { y, beta } = equations(
      { ...input, wrong, R0, low, at, wide: (x: Tensor) => padded(x, R0.shape[0], hubs.start) },
      {
        fitted: 'wide(rs(low.A * at(low.B.T)))',
        missing: 'cs(R0) - cs(low.A) @ low.B + (hub - keptHub) * diag(wrong)',
        y: '(missing + fitted) / max(sum(keptHub) - keptHub, 1)',
        beta: 'at(hub * (diag(wrong) - 3 * (fitted + y)))',
      },
    )
    const A = concatenate([low.A, expand(at(input.hub), 1)], 1)
    return { beta, repair: { A, B: concatenate([low.B, expand(y, 0)]) } }
  },
)
