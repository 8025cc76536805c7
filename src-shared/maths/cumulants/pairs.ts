/** Step 6: pairs of neurons pass the ReLU, by a series in their correlation and their joint cumulants. */
import { cast, constant, equations, expand, routine, select, stack, take, type Tensor } from '../../array'
import { centredPowers, tamed } from './edgeworth'
import type { Gains } from './settings'

interface Cumulants extends Record<'C' | 'b' | 'gm' | 'ga' | 'gv', Tensor> {
  /** The core's second matrix, where it is not just the diagonal gv. */
  gr?: Tensor
  gains: Gains
}

export const pairTerms = routine(
  'pairTerms',
  'The terms of the series: the correlation x, and the slices (2,1), (2,2) and (3,1) over their factorials.',
  (input: Cumulants) =>
    equations(
      { ...input, tamed },
      {
        x: 'off(C)',
        x2: 'x^2 / 2',
        h: 'off(b * (gains.slice / 2))',
        across: 'ga ⊗ (gv * (gains.pairKurtosis / 4))',
        Q: `off(tamed(across + across.T ${input.gr ? '+ gm * gr' : ''}))`,
        Nm: `off(tamed((gv * (gains.lopsidedKurtosis / 2))↓ * gm ${input.gr ? '+ (ga / 2)↓ * gr' : ''}))`,
      },
    ),
)
export type PairTerms = ReturnType<typeof pairTerms>

/** The powers (p, r) of the four joint moments E (h_i - m_i)^p (h_j - m_j)^r, less one. */
const [LEFT_POWERS, RIGHT_POWERS] = [
  [0, 1, 2, 1],
  [0, 0, 0, 1],
]

interface PairInput extends PairTerms, Record<'table' | 'm' | 'variance' | 'k4h' | 'z3' | 'z4', Tensor> {}

export const pairMoments = routine(
  'pairMoments',
  `After the ReLU: the covariance S, the slices k21 and k31, and the row sums of the slice k22. A[k] and B[k]
hold the k-th derivatives of the two centred powers, for all four moments at once.`,
  ({ table, m, z3, z4, ...rest }: PairInput) => {
    const powers = cast(stack(Object.values(centredPowers({ table, m }))), 'float32')
    const F = (k: number): Tensor => select(powers, 1, k - 1)
    const dressed = equations(
      { F, z3, z4 },
      {
        skew: 'z3 / 6',
        kurtosis: 'z4 / 24',
        shift: 'skew * F(3) + kurtosis * F(4)',
        slope: 'F(1) + skew * F(4) + kurtosis * F(5)',
        curve: 'F(2) + skew * F(5)',
      },
    )
    const factors = stack([dressed.shift, F(1), F(2), F(3), F(4), dressed.slope, dressed.curve])
    const side = (chosen: number[], axis: number): Record<string, Tensor> => {
      const all = expand(take(factors, constant(chosen, [chosen.length], 'int64'), 1), axis)
      const names = ['shift', 1, 2, 3, 4, 'slope', 'curve']
      return Object.fromEntries(names.map((name, at) => [name, select(all, 0, at)]))
    }
    const { S, k21, k31, row } = equations(
      { ...rest, A: side(LEFT_POWERS, 3), B: side(RIGHT_POWERS, 2), select },
      {
        Z1: 'h.T * B[2] + Nm.T * B[3]',
        Z2: 'Q * B[2] + h * B[1] + (x * h.T) * B[3] + (x * Nm.T) * B[4]',
        Z3: 'x * (x2 / 3 + Q) * B[3] + (x * h) * B[2] + (x2 * h.T) * B[4] + Nm * B[1]',
        Z4: '(x2 * h) * B[3] + (x * Nm) * B[2]',
        gaussian: 'x * A.slope * B.slope + x2 * A.curve * B.curve - A.shift * B.shift',
        pairs: 'gaussian + A[1] * Z1 + A[2] * Z2 + A[3] * Z3 + A[4] * Z4',
        S: 'wd(select(pairs, 0, 0), variance)',
        k21: 'select(pairs, 0, 1)',
        k31: 'select(pairs, 0, 2) - (3 * variance)↓ * S',
        row: 'rs(wd(select(pairs, 0, 3) - 2 * S^2, k4h))',
      },
    )
    const ofSquare = (x: Tensor): Tensor => select(x, 0, 1)
    return { S, k21, k31, row, a1: ofSquare(F(1)), a2: ofSquare(F(2)), sf: ofSquare(dressed.slope) }
  },
)
