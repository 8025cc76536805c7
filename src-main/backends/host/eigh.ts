/** The symmetric eigenproblem: reflections make the matrix tridiagonal, and shifted QL steps finish it. */
import { NumericalError } from '../backend'
import { applyReflections, reflect, type Reflections } from './householder'
import { Matrix, addScaled, dot, type Multiply } from './matrix'

const MAX_STEPS = 60
const NO_CONVERGENCE = 'eigh: the eigenvalues did not converge, as happens when the matrix is not finite'

interface Tridiagonal {
  diagonal: Float64Array
  /** Entry k joins rows k and k + 1. */
  beside: Float64Array
}

/** Works on the upper triangle, in place. */
function tridiagonalise(matrix: Matrix): Tridiagonal & Reflections {
  const { rows: n, data: a } = matrix
  const [diagonal, beside, taus, w] = Array.from({ length: 4 }, () => new Float64Array(n))
  const vectors = new Matrix(n, n)
  for (let k = 1; k < n; k++) {
    const v = vectors.row(k)
    const { beta, tau } = reflect(matrix.row(k - 1, k), v.subarray(k))
    beside[k - 1] = beta
    taus[k] = tau
    w.fill(0)
    for (let i = k; i < n; i++) {
      const vi = v[i]
      let total = a[i * n + i] * vi
      for (let j = i + 1, at = i * n + j; j < n; j++, at++) {
        total += a[at] * v[j]
        w[j] += a[at] * vi
      }
      w[i] = tau * (w[i] + total)
    }
    addScaled(w, k, (-tau / 2) * dot(w, k, v, k, n - k), v, k, n - k)
    for (let i = k; i < n; i++) {
      const vi = v[i]
      const wi = w[i]
      for (let j = i, at = i * n + i; j < n; j++, at++) a[at] -= vi * w[j] + wi * v[j]
    }
  }
  for (let k = 0; k < n; k++) diagonal[k] = a[k * n + k]
  return { diagonal, beside, vectors, taus }
}

function rotateRows({ columns, data }: Matrix, row: number, cos: number, sin: number): void {
  for (let at = row * columns, end = at + columns; at < end; at++) {
    const upper = data[at]
    const lower = data[at + columns]
    data[at] = cos * upper - sin * lower
    data[at + columns] = sin * upper + cos * lower
  }
}

/** One implicit QL step with Wilkinson's shift, on the rows from `first` to `last`. */
function chase({ diagonal: d, beside: e }: Tridiagonal, first: number, last: number, vectors: Matrix): void {
  const gap = (d[first + 1] - d[first]) / (2 * e[first])
  let lead = d[last] - d[first] + e[first] / (gap + (gap < 0 ? -1 : 1) * Math.hypot(gap, 1))
  let [sin, cos, moved] = [1, 1, 0]
  for (let i = last - 1; i >= first; i--) {
    const bulge = sin * e[i]
    const kept = cos * e[i]
    const length = Math.hypot(bulge, lead)
    e[i + 1] = length
    sin = length === 0 ? 0 : bulge / length
    cos = length === 0 ? 1 : lead / length
    const below = d[i + 1] - moved
    const mixed = (d[i] - below) * sin + 2 * cos * kept
    moved = sin * mixed
    d[i + 1] = below + moved
    lead = cos * mixed - kept
    rotateRows(vectors, i, cos, sin)
  }
  d[first] -= moved
  e[first] = lead
  e[last] = 0
}

/** Leaves the eigenvalues on the diagonal, and returns the eigenvectors as rows. */
function diagonalise(matrix: Tridiagonal): Matrix {
  const { diagonal, beside } = matrix
  const n = diagonal.length
  const size = diagonal.reduce((most, x, k) => Math.max(most, Math.abs(x) + Math.abs(beside[k])), 0)
  if (!Number.isFinite(size)) throw new NumericalError(NO_CONVERGENCE)
  const vectors = Matrix.identity(n)
  for (let first = 0; first < n; first++) {
    for (let step = 0; ; step++) {
      let last = first
      while (last < n - 1 && Math.abs(beside[last]) > (Number.EPSILON / 2) * size) last++
      if (last === first) break
      if (step === MAX_STEPS) throw new NumericalError(NO_CONVERGENCE)
      chase(matrix, first, last, vectors)
    }
  }
  return vectors
}

/** Reads the lower triangle. Gives ascending eigenvalues, and eigenvectors as columns. */
export async function eigh(a: Matrix, multiply: Multiply): Promise<[values: Matrix, vectors: Matrix]> {
  const n = a.rows
  const reduced = tridiagonalise(a.transposed())
  const vectors = diagonalise(reduced)
  await applyReflections(reduced, vectors, multiply)
  const { diagonal } = reduced
  const order = [...diagonal.keys()].sort((i, j) => diagonal[i] - diagonal[j])
  const sorted = new Matrix(n, n)
  order.forEach((from, to) => sorted.row(to).set(vectors.row(from)))
  return [
    new Matrix(
      1,
      n,
      Float64Array.from(order, (from) => diagonal[from]),
    ),
    sorted.transposed(),
  ]
}
