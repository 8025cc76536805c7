/**
 * Householder reflections I − τ v vᵀ, and the QR factorisation made of them. Vectors are kept as rows, so
 * that every loop runs along memory.
 */
import { Matrix, PANEL, addScaled, dot, type Multiply } from './matrix'

/** Row k of `vectors` is the k-th v, which is zero before column k. */
export interface Reflections {
  vectors: Matrix
  taus: Float64Array
}

/** Writes to `v` the reflection that takes x to (beta, 0, 0, …), with LAPACK's choice of sign. */
export function reflect(x: Float64Array, v: Float64Array): { beta: number; tau: number } {
  const tail = dot(x, 1, x, 1, x.length - 1)
  v[0] = 1
  if (tail === 0) return { beta: x[0], tau: 0 }
  const beta = (x[0] >= 0 ? -1 : 1) * Math.sqrt(x[0] * x[0] + tail)
  const scale = 1 / (x[0] - beta)
  for (let at = 1; at < x.length; at++) v[at] = x[at] * scale
  return { beta, tau: (beta - x[0]) / beta }
}

/**
 * The triangle T with which the product of the reflections from `start` to `stop` is I − Vᵀ T V. Given `columns`,
 * it also finds those reflections, as the ones that make them triangular.
 */
async function triangleOf(
  reflections: Reflections,
  start: number,
  stop: number,
  multiply: Multiply,
  columns?: Matrix,
): Promise<Matrix> {
  const { vectors, taus } = reflections
  const size = stop - start
  const t = new Matrix(size, size)
  if (size <= PANEL) {
    if (columns) factorPanel(reflections, columns, start, stop)
    const { data: overlaps } = await multiply(vectors.band(start, stop), vectors.band(start, stop), true)
    for (let j = 0; j < size; j++) {
      for (let i = 0; i < j; i++)
        t.data[i * size + j] = -taus[start + j] * dot(t.data, i * size, overlaps, j * size, j)
      t.data[j * size + j] = taus[start + j]
    }
    return t
  }
  const half = size >> 1
  const [early, late] = [vectors.band(start, start + half), vectors.band(start + half, stop)]
  const first = await triangleOf(reflections, start, start + half, multiply, columns)
  if (columns) {
    const shadows = await multiply(columns.band(start + half, stop), early, true)
    columns.subtract(await multiply(await multiply(shadows, first), early), start + half)
  }
  const second = await triangleOf(reflections, start + half, stop, multiply, columns)
  t.subtract(await multiply(await multiply(first, await multiply(early, late, true)), second), 0, half)
  for (let row = 0; row < half; row++) t.row(row).set(first.row(row))
  for (let row = half; row < size; row++) t.row(row, half).set(second.row(row - half))
  return t
}

function factorPanel({ vectors, taus }: Reflections, columns: Matrix, start: number, stop: number): void {
  const { columns: m, data } = columns
  for (let k = start; k < stop; k++) {
    const v = vectors.row(k, k)
    const { beta, tau } = reflect(columns.row(k, k), v)
    taus[k] = tau
    columns.row(k, k).fill(0)[0] = beta
    for (let j = k + 1; j < stop; j++)
      addScaled(data, j * m + k, -tau * dot(v, 0, data, j * m + k, m - k), v, 0, m - k)
  }
}

/** Takes each row x to Q x, for Q the product of all the reflections. */
export async function applyReflections(
  reflections: Reflections,
  target: Matrix,
  multiply: Multiply,
): Promise<void> {
  const { vectors } = reflections
  const t = await triangleOf(reflections, 0, vectors.rows, multiply)
  target.subtract(await multiply(await multiply(await multiply(target, vectors, true), t, true), vectors), 0)
}

/** Reduced, of a tall or square matrix. */
export async function qr(a: Matrix, multiply: Multiply): Promise<[q: Matrix, r: Matrix]> {
  const { rows: m, columns: n } = a
  const [columns, vectors] = [a.transposed(), new Matrix(n, m)]
  const t = await triangleOf({ vectors, taus: new Float64Array(n) }, 0, n, multiply, columns)
  // The first n columns of I − Vᵀ T V.
  const weights = await multiply(t, vectors.block(0, n, 0, n))
  for (let at = 0; at < n * n; at++) weights.data[at] *= -1
  const q = await multiply(vectors.transposed(), weights)
  for (let at = 0; at < n; at++) q.data[at * (n + 1)] += 1
  return [q, columns.block(0, n, 0, n).transposed()]
}
