/** Step 6: pairs of neurons pass the ReLU, by a series in their correlation and their joint cumulants. */
import {
  cast,
  constant,
  equations,
  expand,
  formula,
  full,
  routine,
  select,
  stack,
  take,
  withDiagonal,
  type Tensor,
} from '../../array'
import { centredPowers, tamed } from './edgeworth'
import { sumOfTerms } from './products'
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

/** The derivatives of a centred power, and three that are dressed by the neuron's own cumulants. */
const FACTORS = ['F1', 'F2', 'F3', 'F4', 'shift', 'slope', 'curve'] as const
type Factor = (typeof FACTORS)[number]

/** Each term is a matrix, a factor of the row's neuron and a factor of the column's. */
const SERIES: readonly [string, Factor, Factor][] = [
  ['minusOne', 'shift', 'shift'],
  ['x', 'slope', 'slope'],
  ['x2', 'curve', 'curve'],
  ['Q', 'F2', 'F2'],
  ['x * (x2 / 3 + Q)', 'F3', 'F3'],
  ['h', 'F2', 'F1'],
  ['h.T', 'F1', 'F2'],
  ['x * h', 'F3', 'F2'],
  ['(x * h).T', 'F2', 'F3'],
  ['x2 * h', 'F4', 'F3'],
  ['(x2 * h).T', 'F3', 'F4'],
  ['Nm', 'F3', 'F1'],
  ['Nm.T', 'F1', 'F3'],
  ['x * Nm', 'F4', 'F2'],
  ['(x * Nm).T', 'F2', 'F4'],
]

interface PairInput extends PairTerms, Record<'table' | 'm' | 'variance' | 'k4h' | 'z3' | 'z4', Tensor> {}

export const pairMoments = routine(
  'pairMoments',
  `After the ReLU: the covariance S, the slices k21 and k31, and the row sums of the slice k22. The factors
are indexed [term][power - 1][neuron].`,
  ({ table, m, z3, z4, ...rest }: PairInput) => {
    const powers = cast(stack(Object.values(centredPowers({ table, m }))), 'float32')
    const F = equations(
      { F: (k: number) => select(powers, 1, k - 1), z3, z4 },
      {
        ...{ F1: 'F(1)', F2: 'F(2)', F3: 'F(3)', F4: 'F(4)', F5: 'F(5)' },
        shift: 'z3 / 6 * F3 + z4 / 24 * F4',
        slope: 'F1 + z3 / 6 * F4 + z4 / 24 * F5',
        curve: 'F2 + z3 / 6 * F5',
      },
    )
    const factors = stack(FACTORS.map((name) => F[name]))
    const [left, right] = ([1, 2] as const).map((side) => {
      const chosen = SERIES.map((term) => FACTORS.indexOf(term[side]))
      return take(factors, constant(chosen, [chosen.length], 'int64'))
    })
    const minusOne = withDiagonal(full(rest.x.shape, -1), 0)
    const matrices = stack(SERIES.map(([matrix]) => formula(matrix, { ...rest, minusOne })))
    const { S, k21, k31, row } = equations(
      { ...rest, matrices, left, right, sumOfTerms, select, expand },
      {
        pairs: 'sumOfTerms(matrices, left, select(right, 1, 0))',
        S: 'wd(select(pairs, 1, 0), variance)',
        k21: 'select(pairs, 1, 1)',
        k31: 'select(pairs, 1, 2) - (3 * variance)↓ * S',
        squares: 'cs(select(left, 1, 1) * select(matrices @ expand(select(right, 1, 1), 2), 2, 0))',
        row: 'squares - 2 * (rs(S^2) - variance^2) + k4h',
      },
    )
    const ofSquare = (x: Tensor): Tensor => select(x, 0, 1)
    return { S, k21, k31, row, a1: ofSquare(F.F1), a2: ofSquare(F.F2), sf: ofSquare(F.slope) }
  },
)
