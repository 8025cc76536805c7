/** Many small formulas in a few calls, since the grader limits calls as well as arithmetic. */
import { UserError } from '../errors'
import {
  add,
  cast,
  concatenate,
  constant,
  matmul,
  multiply,
  ones,
  slice,
  stack,
  take,
  zeros,
} from './operations'
import { Tensor, originOf, routine, tracedCount } from './trace'

/** Each monomial's coefficient. A monomial is a sorted string, with one character for each factor. */
type Polynomial = Map<string, number>

function addTo(total: Polynomial, monomial: string, coefficient: number): void {
  total.set(monomial, (total.get(monomial) ?? 0) + coefficient)
}

function sumOf(a: Polynomial, b: Polynomial, factor: number): Polynomial {
  const total = new Map(a)
  for (const [monomial, coefficient] of b) addTo(total, monomial, factor * coefficient)
  return total
}

function productOf(a: Polynomial, b: Polynomial): Polynomial {
  const total: Polynomial = new Map()
  for (const [left, x] of a)
    for (const [right, y] of b) addTo(total, [...left, ...right].sort().join(''), x * y)
  return total
}

/** Multiplies out the arithmetic traced since `start`. Whatever else it meets becomes one of the `variables`. */
function expander(start: number, variables: Tensor[]): (x: Tensor) => Polynomial {
  const known = new Map<number, Polynomial>()
  const expanded = (x: Tensor): Polynomial => {
    if (!known.has(x.id))
      known.set(x.id, arithmetic(x) ?? new Map([[String.fromCharCode(variables.push(x) - 1), 1]]))
    return known.get(x.id)!
  }
  const arithmetic = (x: Tensor): Polynomial | undefined => {
    const { node, operands } = originOf(x)
    if (node.op === 'scalar') return new Map([['', node.attributes.value]])
    if (x.id < start) return undefined
    const [a, b] = operands
    if (node.op === 'cast' && a.dtype === 'float32' && x.dtype === 'float64') return expanded(a)
    if (node.op === 'negative') return sumOf(new Map(), expanded(a), -1)
    if (node.op === 'add' || node.op === 'subtract')
      return sumOf(expanded(a), expanded(b), node.op === 'add' ? 1 : -1)
    if (node.op === 'multiply' || node.op === 'square') return productOf(expanded(a), expanded(b ?? a))
    const divisor = node.op === 'divide' ? originOf(b).node : undefined
    return divisor?.op === 'scalar' ? sumOf(new Map(), expanded(a), 1 / divisor.attributes.value) : undefined
  }
  return expanded
}

/** The variables as rows of one matrix, below a row of ones. One that is a row already brings its whole matrix. */
function asRows(variables: readonly Tensor[], length: number): { matrix: Tensor; rows: number[] } {
  const homes = variables.map((x) => {
    const { node, operands } = originOf(x)
    const isRow = node.op === 'select' && node.attributes.axis === 0
    return isRow ? { owner: operands[0], index: node.attributes.index } : undefined
  })
  const loose = variables.filter((_, at) => !homes[at])
  const blocks = [
    stack([ones([length]), ...loose.map((x) => (x.shape.length ? x : add(zeros([length]), x)))]),
  ]
  const rows = homes.map((home, at) => {
    if (!home) return 1 + loose.indexOf(variables[at])
    if (!blocks.some(({ id }) => id === home.owner.id)) blocks.push(home.owner)
    const above = blocks.slice(
      0,
      blocks.findIndex(({ id }) => id === home.owner.id),
    )
    return above.reduce((row, { shape }) => row + shape[0], home.index)
  })
  return { matrix: concatenate(blocks), rows }
}

const polynomials = routine(
  'polynomials',
  'Each row of the result is a sum of monomials, and each factor of a monomial is a row of the variables.',
  ({ variables, factors, coefficients }: Record<'variables' | 'factors' | 'coefficients', Tensor>) => {
    const [taken, count] = [take(variables, factors), coefficients.shape[1]]
    const byPlace = Array.from({ length: factors.shape[0] / count }, (_, place) =>
      slice(taken, 0, place * count, (place + 1) * count),
    )
    return matmul(
      coefficients,
      byPlace.reduce((a, b) => multiply(a, b)),
    )
  },
)

/**
 * The stack of the vectors that `formulas` returns. Their sums and products take about five calls,
 * however many there are. They are multiplied out, so terms that cancel lose digits.
 */
export function together(formulas: () => readonly Tensor[]): Tensor {
  const start = tracedCount()
  const vectors = formulas()
  const { shape, dtype } = stack(vectors)
  if (shape.length !== 2) throw new UserError('together needs vectors')
  const variables: Tensor[] = []
  const sums = vectors.map(expander(start, variables))
  const monomials = [...new Set(sums.flatMap((sum) => [...sum.keys()]))]
  const { matrix, rows } = asRows(variables, shape[1])
  const degree = Math.max(1, ...monomials.map(({ length }) => length))
  const factors = Array.from({ length: degree }, (_, place) =>
    monomials.map((monomial) => rows[monomial.charCodeAt(place)] ?? 0),
  ).flat()
  const coefficients = sums.flatMap((sum) => monomials.map((monomial) => sum.get(monomial) ?? 0))
  return polynomials({
    variables: cast(matrix, dtype),
    factors: constant(factors, [factors.length], 'int64'),
    coefficients: constant(coefficients, [sums.length, monomials.length], dtype),
  })
}
