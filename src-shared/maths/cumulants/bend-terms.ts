/** Block C: the fourth cumulant that a ReLU creates when it bends a third cumulant that reaches it. */
import { equations, formula, routine, stack, type Tensor } from '../../array'
import { lowRank } from './low-rank'
import { spread, within, type Span } from './spans'

interface Birth {
  /** The sources' slice, without the star. */
  b0: Tensor
  /** Vectors near that slice's leading rows. */
  guess: readonly Tensor[]
  G0: Tensor
  m: Tensor
  d: Tensor
  e: Tensor
  /** How much of P the leg U lacks, where it is the merged leg. */
  shift?: Tensor
  hubs: Span
  sweeps: number
}

/** Below this gate, dividing by it amplifies the errors of a query. */
const OPEN_GATE = 0.04

export const bendRecord = routine(
  'bendRecord',
  `What a later layer needs of this one: the ReLU's derivatives at each hub, and a rank-4 stand-in for the
entries of the third cumulant that repeat an index, which the core accounts for. \`reach\` moves like a leg.`,
  ({ b0, guess, hubs, sweeps, shift, ...neurons }: Birth) => {
    const { A, B } = lowRank({ M: formula('off(b0)', { b0 }), guess: stack(guess), sweeps })
    const at = (x: Tensor): Tensor => within(x, hubs)
    const record = equations(
      { ...neurons, b0, A, B, hubs, at, spread, OPEN_GATE },
      {
        a: 'at(2 * (G0 - m * d))',
        repeated: 'at(d^2 * (diag(b0) - 3 * rs(A * B.T)))',
        left: 'at((2 * d)↓ * A)',
        leftSquared: 'spread(d^2 * A.T, hubs)',
        right: 'at(B.T)',
        reach: 'B * d',
        d: 'at(d)',
        e: 'at(e)',
        cv: 'e * d - a / 2',
        on: 'float32(d > OPEN_GATE)',
        ungate: 'd > 0 ? 1 / max(d, 1e-30) : 0',
      },
    )
    return { ...record, shift: shift && at(shift) }
  },
)
export type BendRecord = ReturnType<typeof bendRecord>

const completion = routine(
  'completion',
  "The fold's share of the entries with three different indices, column by column, from their least-norm fit.",
  (input: { Q: Tensor; Y: Tensor; Z: Tensor }) =>
    equations(input, {
      nu: 'max(sqrt(cs(Y^2)), 1e-10)',
      y: 'Y / nu',
      o: '1 / (1 - cs(y^4) - 4 * y^2 + 6 * y^4)',
      r: 'o * Q / nu^2',
      c0: 'cs(o * y^2)',
      c1: 'cs(o * y^4) - 0.5',
      c2: 'cs(o * y^6) - 0.5',
      p0: 'cs(y * r)',
      p1: 'cs(y^3 * r)',
      k: 'r - o * (y * (c2 * p0 - c1 * p1) + y^3 * (c0 * p1 - c1 * p0)) / (c0 * c2 - c1^2)',
      j: 'y * Z',
      byK: 'k * ((1 - 2 * y^2) * cs(j) - 2 * j + 6 * y^2 * j - cs(y^2 * j))',
      byY: 'y * ((cs(j) - j) * cs(k * y) + (1 - y^2) * cs(k * Z) - 2 * cs(k * y^2 * Z))',
      completed: 'nu * (byK + byY)',
    }).completed,
)

interface Query extends BendRecord {
  /** kappa3(h_a, z_j, z_j) from the older sources, for each hub a of this one. */
  inherited: Tensor
  P: Tensor
  U: Tensor
  weight: Tensor
  /** Three times theta, times the fold's gain. */
  fold: Tensor
  N: number
  isComplete: boolean
}

export const bendTerms = routine(
  'bendTerms',
  "One source's part dq of z4, a twelfth of it, and the folds fP and fU that add to what multiplies its legs.",
  (query: Query) => {
    const { shift, isComplete } = query
    const { dq, fP, fU } = equations(
      { ...query, complete: (Q: Tensor, Y: Tensor, Z: Tensor) => completion({ Q, Y, Z }) },
      {
        PP: 'P^2',
        Q: 'ungate↓ * inherited - right @ (leftSquared @ PP) - P * (left @ reach) - repeated↓ * PP',
        cvP: 'cv↓ * P',
        Ef: `e↓ * ${shift ? '(U + shift↓ * P)' : 'U'} - cvP`,
        Z: 'on↓ * (P * Ef - a ⊗ (weight @ PP / (2 * N)))',
        dq: 'cs(Z * Q)',
        fU: 'e↓ * P * Q * fold',
        bent: `Q * (Ef - cvP) ${isComplete ? '+ (2 * d)↓ * complete(Q, d↓ * P, Z)' : ''}`,
        fP: `(on↓ * bent - weight ⊗ (a @ Q / N) * P) * fold ${shift ? '+ shift↓ * fU' : ''}`,
      },
    )
    return { dq, fP, fU }
  },
)
