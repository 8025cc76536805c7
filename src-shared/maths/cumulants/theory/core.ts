/** Stage 7: the next core, which approximates the sum over k of kappa4(h_i, h_j, h_k, h_k). */
import {
  add,
  equations,
  expand,
  formula,
  ones,
  routine,
  select,
  slice,
  together,
  type Tensor,
} from '../../../array'
import type { Gains } from '../gains'
import type { PairTerms } from './pairs'
import { sumOfTerms, termsOf } from '../products'

type Vectors = 'G0' | 'G1' | 'G2' | 'G3' | 'a1' | 'a2' | 'm' | 'ga' | 'gv' | 'vv' | 'row'

interface CoreInput extends PairTerms, Record<Vectors | 'C' | 'gm' | 'k31', Tensor> {
  /** At the first layer only. */
  gr?: Tensor
  /** The weight of the chain of two correlations, in the early layers, where it is worth a product. */
  chainWeight?: number
  n: number
  gains: Gains
}

/** Each is a matrix, a factor of the row's neuron and a factor of the column's. Only H + H' matters. */
const CORE_TERMS = [
  ['one', 'vv * G1', 'ca * G1'],
  ['one', 'G2 / 2 * ga', 'G1 * gra'],
  ['one', 'G2 / 2 * gv', 'G1 * gma'],
  ['x', 'cx', 'G1'],
  ['x', 'vv * G2', 'ca * G2'],
  ['x2', 'fp + sr * G2', 'G2'],
  ['Q', 'fp', 'G2'],
  ['x * squares', '-G3', 'rho'],
  ['h', 'fp', 'G1'],
  ['x * h', '-3 * rho', 'G2'],
  ['h', 'G2', 'G2 * p'],
  ['x * h', 'G3', '-2 * G1 * g1'],
  ['Nm', 'm7', 'G1'],
  ['gm', 'cm', 'G1'],
] as const
const SPHERE_TERM = ['gr', 'a2 @ ga / 4 * G1 + G2 * gma', 'G1'] as const

const chainedCorrelations = routine(
  'chainedCorrelations',
  'The terms in which k is joined to j through one more correlation, which take a matrix product.',
  (
    input: Pick<CoreInput, 'x2' | 'h' | 'Q' | 'C' | 'G0' | 'G1' | 'G2' | 'G3' | 'm' | 'chainWeight'> & {
      g2: Tensor
    },
  ) =>
    equations(input, {
      u2: 'g2 - 2 * G1^2',
      u3: 'G2 - G0 * G3 - G1 * G2',
      Eg: '(x2 + Q) * (2 * G2 ⊗ u3) + h * (G2 ⊗ u2) + h.T * (2 * G1 ⊗ u3)',
      direct: 'C * (G1 / 2 ⊗ (chainWeight * (G1 - m * G2) - 2 * G1^2))',
      chained: '((Eg + direct) @ C - Eg) * G1',
    }).chained,
)

export const nextCore = routine(
  'nextCore',
  `The fourth cumulant's core T + s0 I after the ReLU. vv is the star that stands in for the third cumulant.
The feedback takes g1, ca and lam from here.`,
  (input: CoreInput) => {
    const { gr, chainWeight, x2, h, Q, C, G0, G1, G2, G3, m } = input
    const sums = equations(
      { ...input },
      {
        g1: '2 * G0 * (1 - G1)',
        g2: '2 * (G1 - G0 * G2)',
        squares: 'x2 + Q',
        ca: 'C @ g1',
        sr: 'g1 @ vv',
        gra: 'has(gr) ? gr @ a1 : gv * a1',
        gma: 'gm @ a1',
      },
    )
    const terms = [...CORE_TERMS, ...(gr ? [SPHERE_TERM] : [])]
    const factors = together(() => {
      const vectors = equations(
        { ...input, ...sums },
        {
          p: 'ca - g1',
          rho: 'G1 * g2 + G2 * g1',
          fp: 'G3 * p - 2 * a1 * G1',
          m7: '-3 * (a2 * G1 + a1 * G2)',
          cm: '(a2 @ gv / 4 + (has(gr) ? 0 : a2 * gv)) * G1 + G2 * gra',
          cx: 'G3 * (squares @ g2 + h @ g1) + G2 * (g2 @ h + x @ a1) + G1 * (2 * G1^2 - a2 + sr / 2)',
        },
      )
      const texts = [
        ...terms.map(([, left]) => left),
        ...terms.map(([, , right]) => right),
        '2 * cm + gv * m7' as const,
      ]
      return texts.map((text) => formula(text, { ...input, ...sums, ...vectors }))
    })
    const [left, right] = [0, 1].map((side) =>
      slice(factors, 0, side * terms.length, (side + 1) * terms.length),
    )
    const scope = {
      ...input,
      ...sums,
      N: input.n + 4,
      one: ones(C.shape),
      remembered: select(factors, 0, 2 * terms.length),
    }
    const matrices = termsOf(terms.map(([matrix]) => formula(matrix, scope)))
    let H = add(input.k31, select(sumOfTerms(matrices, expand(left, 1), right), 1, 0))
    if (chainWeight) {
      H = add(H, chainedCorrelations({ x2, h, Q, C, G0, G1, G2, G3, m, g2: sums.g2, chainWeight }))
    }
    const core = equations(
      { ...scope, H },
      {
        T: 'wd((H + H.T) * (gains.core / N), row / (N / gains.coreLevel))',
        s0: 'sum(row) / (-2 * (n + 2) * N / gains.coreLevel)',
        lam: '(remembered @ G1) / ((G1 @ G1 + 1e-30) * N)',
      },
    )
    return { ...core, g1: sums.g1, ca: sums.ca }
  },
)
export type NextCore = ReturnType<typeof nextCore>
