/** One neuron's ReLU, when its input has a mean, a variance, a third cumulant z3 and a fourth z4. */
import {
  cast,
  concatenate,
  constant,
  equations,
  formula,
  matmul,
  multiply,
  normCdf,
  normPdf,
  ones,
  power,
  routine,
  select,
  slice,
  stack,
  together,
  type Tensor,
  type Value,
} from '../../../array'
import { namedRows } from '../../spans'

/** The table's row for G_0. Row `ZERO + k` is G_k, and a negative k is an integral: G_(1-p) = E relu^p / p!. */
const ZERO = 3
const HIGHEST = 7
const POWERS = 6

/** G_k, for k from `from` up to `to`. */
export const derivatives = (table: Tensor, from: number, to: number): Tensor =>
  slice(table, 0, ZERO + from, ZERO + to + 1)
export const derivative = (table: Tensor, k: number): Tensor => select(table, 0, ZERO + k)

/** Each G_k as the coefficients of Phi(alpha) alpha^p and then of phi(alpha) alpha^p, for p below `POWERS`. */
function tableCoefficients(): number[][] {
  const unit = (...places: number[]): number[] =>
    Array.from({ length: 2 * POWERS }, (_, at) => Number(places.includes(at)))
  /** a (alpha p) + b q */
  const combined = (a: number, p: number[], b: number, q: number[]): number[] =>
    q.map((coefficient, at) => b * coefficient + (at % POWERS > 0 ? a * p[at - 1] : 0))
  const G = [unit(1, POWERS), unit(0), unit(POWERS)]
  for (let k = 2; k < HIGHEST; k++) G.push(combined(-1, G[k], 2 - k, G[k - 1]))
  for (let p = 2; p <= ZERO + 1; p++) G.unshift(combined(1 / p, G[0], 1 / p, G[1]))
  return G
}
const COEFFICIENTS = tableCoefficients()

export const hermiteTable = routine(
  'hermiteTable',
  `G_k, the k-th derivative in mu of E relu(z) for z ~ N(mu, v), for k from -3 to 7. Without v it is 1.
In float64, since the central moments of a neuron that is always on cancel.`,
  ({ mu, v }: { mu: Tensor; v?: Tensor }) => {
    const { alpha } = equations({ mu, v }, { alpha: v ? 'mu / sqrt(float64(v))' : 'float64(mu)' })
    const powers = stack([
      ones(mu.shape, 'float64'),
      ...Array.from({ length: POWERS - 1 }, (_, p) => power(alpha, p + 1)),
    ])
    const table = matmul(
      constant(COEFFICIENTS.flat(), [COEFFICIENTS.length, 2 * POWERS], 'float64'),
      concatenate([multiply(powers, normCdf(alpha)), multiply(powers, normPdf(alpha))]),
    )
    if (!v) return { table }
    const degrees = constant(COEFFICIENTS.map((_, row) => (ZERO + 1 - row) / 2))
    return equations({ table, degrees, v }, { table: 'table * exp(degrees ⊗ log(float64(v)))' })
  },
)

const MOMENTS = ['m', 'variance', 'k3h', 'k4h', 'd', 'e', 'f'] as const
export type Neurons = Record<(typeof MOMENTS)[number], Tensor>

interface Cumulants {
  table: Tensor
  z3: Tensor
  z4: Tensor
}

export const edgeworthMoments = routine(
  'edgeworthMoments',
  `The cumulants of relu(z) up to the fourth, and the first three derivatives d, e and f of its mean, from
<G>_k = G_k + z3 G_(k+3) / 6 + z4 G_(k+4) / 24.`,
  ({ table, z3, z4 }: Cumulants): Neurons => {
    const shifted = (by: number): Tensor => derivatives(table, by - ZERO, by + 3)
    const dressed = formula('shifted(0) + z3 / 6 * shifted(3) + z4 / 24 * shifted(4)', { shifted, z3, z4 })
    const moments = together(() => {
      const neurons: Neurons = equations(
        { G: (k: number) => derivative(dressed, k) },
        {
          m: 'G(0)',
          variance: '2 * G(-1) - m^2',
          k3h: '6 * G(-2) - m * (3 * variance + m^2)',
          k4h: '24 * G(-3) - m * (4 * k3h + m * (6 * variance + m^2)) - 3 * variance^2',
          d: 'G(1)',
          e: 'G(2)',
          f: 'G(3)',
        },
      )
      return MOMENTS.map((name) => neurons[name])
    })
    return namedRows(cast(moments, 'float32'), MOMENTS)
  },
)

/** The derivatives in mu of E (relu(z) - m)^p for p from 1 to 3. G(0) is that derivative of E relu(z). */
export const CENTRED_POWERS = {
  F1: 'G(0)',
  F2: '2 * (G(-1) - m * F1)',
  F3: '6 * G(-2) - 3 * m * (F2 + m * F1)',
} as const

export const centredPowers = routine(
  'centredPowers',
  'Row k - 1 of Fp is the k-th derivative in mu of E (relu(z) - m)^p, for k from 1 to 5.',
  ({ table, m }: { table: Tensor; m: Tensor }) =>
    equations({ m, G: (by: number) => derivatives(table, by + 1, by + 5) }, CENTRED_POWERS),
)

/** Far beyond any cumulant of a unit-variance neuron that an Edgeworth series could use. */
const CUMULANT_LIMIT = 10

/** Drops the entries that have overflowed or diverged, so that the layer takes a Gaussian step there. */
export function tamed(x: Tensor, limit: Value = CUMULANT_LIMIT): Tensor {
  return formula('abs(x) < limit ? x : 0', { x, limit })
}
