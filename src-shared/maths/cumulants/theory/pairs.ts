/** Stage 6: pairs of neurons pass the ReLU, by a series in their correlation and their joint cumulants. */
import {
  cast,
  constant,
  equations,
  formula,
  full,
  reshape,
  routine,
  select,
  sum,
  take,
  together,
  withDiagonal,
  type Tensor,
} from '../../../array'
import { CENTRED_POWERS, derivative, tamed } from './edgeworth'
import { sumOfTerms, termsOf } from '../products'
import type { Gains } from '../gains'

interface Cumulants extends Record<'C' | 'b' | 'gm' | 'ga' | 'gv', Tensor> {
  /** The core's second matrix, where it is not just the diagonal gv. */
  gr?: Tensor
  gains: Gains
}

export const pairTerms = routine(
  'pairTerms',
  'The terms of the series for pairs of neurons: the correlation x, and the slices (2,1), (2,2) and (3,1) over their factorials.',
  (input: Cumulants) =>
    equations(
      { ...input, tamed },
      {
        x: 'off(C)',
        x2: 'x^2 / 2',
        h: 'off(b * (gains.slice / 2))',
        across: 'ga ⊗ (gv * (gains.pairKurtosis / 4))',
        Q: 'off(tamed(across + across.T + (has(gr) ? gm * gr : 0)))',
        Nm: 'off(tamed((gv * (gains.lopsidedKurtosis / 2))↓ * gm + (has(gr) ? (ga / 2)↓ * gr : 0)))',
      },
    ),
)
export type PairTerms = Omit<ReturnType<typeof pairTerms>, 'across'>

/** The derivatives of a centred power, and three that are dressed by the neuron's own cumulants. */
const FACTORS = {
  F1: 'F(1)',
  F2: 'F(2)',
  F3: 'F(3)',
  F4: 'F(4)',
  shift: 'z3 / 6 * F3 + z4 / 24 * F4',
  slope: 'F1 + z3 / 6 * F4 + z4 / 24 * F(5)',
  curve: 'F2 + z3 / 6 * F(5)',
} as const
type Factor = keyof typeof FACTORS

/** Each term is a matrix, a factor of the row's neuron and a factor of the column's. */
const SERIES = [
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
] as const satisfies [string, Factor, Factor][]

interface PairInput extends PairTerms, Record<'table' | 'm' | 'variance' | 'k4h' | 'z3' | 'z4', Tensor> {}

/** Every factor of the first power, then of the second, then of the third. */
function allFactors({ table, m, z3, z4 }: PairInput): Tensor[] {
  const G = Array.from({ length: 7 }, (_, at) => derivative(table, at - 1))
  const powers = [1, 2, 3, 4, 5].map((k) =>
    Object.values(equations({ m, G: (by: number) => G[k + by + 1] }, CENTRED_POWERS)),
  )
  return [0, 1, 2].flatMap((p) =>
    Object.values(equations({ F: (k: number) => powers[k - 1][p], z3, z4 }, FACTORS)),
  )
}

const FACTOR_NAMES = Object.keys(FACTORS)
const rowOf = (factor: Factor, power: number): number =>
  (power - 1) * FACTOR_NAMES.length + FACTOR_NAMES.indexOf(factor)

export const pairMoments = routine(
  'pairMoments',
  `Passes every pair of neurons through the ReLU: the covariance S, the slices k21 and k31, and the row sums of the slice k22. left is
indexed [term][power - 1][neuron].`,
  (input: PairInput) => {
    const factors = cast(
      together(() => allFactors(input)),
      'float32',
    )
    const chosen = (side: 1 | 2, ...powers: number[]): Tensor => {
      const rows = SERIES.flatMap((term) => powers.map((power) => rowOf(term[side], power)))
      return take(factors, constant(rows, [rows.length], 'int64'))
    }
    const left = reshape(chosen(1, 1, 2, 3), [SERIES.length, 3, input.m.shape[0]])
    const minusOne = withDiagonal(full(input.x.shape, -1), 0)
    const terms = termsOf(SERIES.map(([matrix]) => formula(matrix, { ...input, minusOne })))
    const { S, k21, k31, row } = equations(
      {
        ...input,
        terms,
        left,
        right: (power: number) => chosen(2, power),
        sumOfTerms,
        select,
        alongRows: (x: Tensor) => sum(x, 2),
      },
      {
        pairs: 'sumOfTerms(terms, left, right(1))',
        S: 'wd(select(pairs, 1, 0), variance)',
        k21: 'select(pairs, 1, 1)',
        k31: 'select(pairs, 1, 2) - (3 * variance)↓ * S',
        squares: 'cs(select(left, 1, 1) * alongRows(terms * right(2)).T)',
        row: 'squares - 2 * (rs(S^2) - variance^2) + k4h',
      },
    )
    const ofSquare = (factor: Factor): Tensor => select(factors, 0, rowOf(factor, 2))
    return { S, k21, k31, row, a1: ofSquare('F1'), a2: ofSquare('F2'), sf: ofSquare('slope') }
  },
)
