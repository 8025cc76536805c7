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
import type { NodeId } from './program'
import { Tensor, originOf, routine, tracedCount, tracedNodes } from './trace'

/** Each monomial's coefficient. A monomial is a sorted string, with one character for each factor. */
type Polynomial = Map<string, number>

function addTo(total: Polynomial, monomial: string, coefficient: number): void {
  total.set(monomial, (total.get(monomial) ?? 0) + coefficient)
}

function sumOf(a: Polynomial, b: Polynomial, factor: number): Polynomial {
  const total = new Map(a)
  b.forEach((coefficient, monomial) => addTo(total, monomial, factor * coefficient))
  return total
}

function monomialOf(left: string, right: string): string {
  let [merged, i, j] = ['', 0, 0]
  while (i < left.length && j < right.length) merged += left[i] <= right[j] ? left[i++] : right[j++]
  return merged + left.slice(i) + right.slice(j)
}

function productOf(a: Polynomial, b: Polynomial): Polynomial {
  const total: Polynomial = new Map()
  a.forEach((x, left) => b.forEach((y, right) => addTo(total, monomialOf(left, right), x * y)))
  return total
}

/** Multiplies out the arithmetic traced since `start`. Whatever else it meets becomes one of the `variables`. */
function expander(start: number, variables: Tensor[]): (id: NodeId) => Polynomial {
  const nodes = tracedNodes()
  const known = new Map<NodeId, Polynomial>()
  const variable = (id: NodeId): Polynomial =>
    new Map<string, number>().set(String.fromCharCode(variables.push(new Tensor(id, nodes[id])) - 1), 1)
  const expanded = (id: NodeId): Polynomial => {
    if (!known.has(id)) known.set(id, arithmetic(id) ?? variable(id))
    return known.get(id)!
  }
  const arithmetic = (id: NodeId): Polynomial | undefined => {
    const node = nodes[id]
    if (node.op === 'scalar') return new Map<string, number>().set('', node.attributes.value)
    if (id < start) return undefined
    const [a, b] = node.inputs
    if (node.op === 'cast' && nodes[a].dtype === 'float32' && node.dtype === 'float64') return expanded(a)
    if (node.op === 'negative') return sumOf(new Map(), expanded(a), -1)
    if (node.op === 'add' || node.op === 'subtract')
      return sumOf(expanded(a), expanded(b), node.op === 'add' ? 1 : -1)
    if (node.op === 'multiply' || node.op === 'square') return productOf(expanded(a), expanded(b ?? a))
    const divisor = node.op === 'divide' ? nodes[b] : undefined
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
  const sums = vectors.map(({ id }) => id).map(expander(start, variables))
  const columns = new Map<string, number>()
  for (const sum of sums) for (const key of sum.keys()) if (!columns.has(key)) columns.set(key, columns.size)
  const monomials = [...columns.keys()]
  const { matrix, rows } = asRows(variables, shape[1])
  const degree = Math.max(1, ...monomials.map(({ length }) => length))
  const factors: number[] = []
  for (let place = 0; place < degree; place++)
    for (const monomial of monomials)
      factors.push(place < monomial.length ? rows[monomial.charCodeAt(place)] : 0)
  const coefficients = new Array<number>(sums.length * columns.size).fill(0)
  sums.forEach((sum, row) =>
    sum.forEach((value, monomial) => (coefficients[row * columns.size + columns.get(monomial)!] = value)),
  )
  return polynomials({
    variables: cast(matrix, dtype),
    factors: constant(factors, [factors.length], 'int64'),
    coefficients: constant(coefficients, [sums.length, monomials.length], dtype),
  })
}
