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

/** The product of the reflections from `start` to `stop` is I − Vᵀ T V, from row and column `start` on. */
async function compact(
  { vectors, taus }: Reflections,
  start: number,
  stop: number,
  multiply: Multiply,
): Promise<{ v: Matrix; t: Matrix }> {
  const size = stop - start
  const v = vectors.block(start, stop, start)
  const overlaps = await multiply(v, v.transposed())
  const t = new Matrix(size, size)
  for (let j = 0; j < size; j++) {
    for (let i = 0; i < j; i++) {
      t.data[i * size + j] = -taus[start + j] * dot(t.data, i * size, overlaps.data, j * size, j)
    }
    t.data[j * size + j] = taus[start + j]
  }
  return { v, t }
}

/** Takes each row x of `target` from `top` on to x − x Vᵀ T V, in its last columns. */
async function reflectRows(
  target: Matrix,
  top: number,
  v: Matrix,
  t: Matrix,
  multiply: Multiply,
): Promise<void> {
  const left = target.columns - v.columns
  const shadows = await multiply(target.block(top, target.rows, left), v.transposed())
  target.subtract(await multiply(await multiply(shadows, t), v), top, left)
}

/** Takes each row x to Q x, for Q the product of all the reflections. `isIdentity` lets it skip zeros. */
export async function applyReflections(
  reflections: Reflections,
  target: Matrix,
  multiply: Multiply,
  isIdentity = false,
): Promise<void> {
  for (let stop = reflections.taus.length; stop > 0; stop -= PANEL) {
    const start = Math.max(0, stop - PANEL)
    const { v, t } = await compact(reflections, start, stop, multiply)
    await reflectRows(target, isIdentity ? start : 0, v, t.transposed(), multiply)
  }
}

/** Reduced, of a tall or square matrix. */
export async function qr(a: Matrix, multiply: Multiply): Promise<[q: Matrix, r: Matrix]> {
  const { rows: m, columns: n } = a
  const columns = a.transposed()
  const reflections = { vectors: new Matrix(n, m), taus: new Float64Array(n) }
  for (let start = 0; start < n; start += PANEL) {
    const stop = Math.min(n, start + PANEL)
    for (let k = start; k < stop; k++) {
      const v = reflections.vectors.row(k, k)
      const { beta, tau } = reflect(columns.row(k, k), v)
      reflections.taus[k] = tau
      columns.row(k, k).fill(0)[0] = beta
      for (let j = k + 1; j < stop; j++) {
        addScaled(columns.data, j * m + k, -tau * dot(v, 0, columns.data, j * m + k, m - k), v, 0, m - k)
      }
    }
    if (stop === n) break
    const { v, t } = await compact(reflections, start, stop, multiply)
    await reflectRows(columns, stop, v, t, multiply)
  }
  const q = Matrix.identity(n, m)
  await applyReflections(reflections, q, multiply, true)
  return [q.transposed(), columns.block(0, n, 0, n).transposed()]
}
