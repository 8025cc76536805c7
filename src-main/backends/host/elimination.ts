/** Cholesky's factorisation and Gaussian elimination, blocked so that most of their work is products. */
import { NumericalError } from '../backend'
import { Matrix, PANEL, addScaled, dot, type Multiply } from './matrix'

/** Reads the lower triangle. As in numpy, a NaN spreads and raises nothing. */
export async function cholesky(a: Matrix, multiply: Multiply): Promise<Matrix> {
  const n = a.rows
  const factor = a.block(0, n)
  const l = factor.data
  for (let start = 0; start < n; start += PANEL) {
    const stop = Math.min(n, start + PANEL)
    if (start > 0) {
      const done = await multiply(
        factor.block(start, n, 0, start),
        factor.block(start, stop, 0, start).transposed(),
      )
      factor.subtract(done, start, start)
    }
    for (let i = start; i < n; i++) {
      for (let j = start; j < stop && j <= i; j++) {
        const rest = l[i * n + j] - dot(l, i * n + start, l, j * n + start, j - start)
        if (i === j && rest <= 0) throw new NumericalError('cholesky: the matrix is not positive definite')
        l[i * n + j] = i === j ? Math.sqrt(rest) : rest / l[j * n + j]
      }
    }
  }
  for (let i = 0; i < n; i++) factor.row(i, i + 1).fill(0)
  return factor
}

/** Clears the columns from `start` to `stop` below the diagonal, and leaves the multipliers there. */
function eliminatePanel(system: Matrix, start: number, stop: number): void {
  const { rows, columns, data } = system
  for (let k = start; k < stop; k++) {
    let pivot = k
    for (let i = k + 1; i < rows; i++) {
      if (Math.abs(data[i * columns + k]) > Math.abs(data[pivot * columns + k])) pivot = i
    }
    if (data[pivot * columns + k] === 0) throw new NumericalError('solve: the matrix is singular')
    if (pivot !== k) {
      const displaced = system.row(k).slice()
      system.row(k).set(system.row(pivot))
      system.row(pivot).set(displaced)
    }
    for (let i = k + 1; i < rows; i++) {
      const multiplier = (data[i * columns + k] /= data[k * columns + k])
      addScaled(data, i * columns + k + 1, -multiplier, data, k * columns + k + 1, stop - k - 1)
    }
  }
  for (let i = start + 1; i < stop; i++) {
    for (let k = start; k < i; k++) {
      addScaled(data, i * columns + stop, -data[i * columns + k], data, k * columns + stop, columns - stop)
    }
  }
}

/** With partial pivoting. As in numpy, only a pivot of exactly zero counts as singular. */
export async function solve(a: Matrix, b: Matrix, multiply: Multiply): Promise<Matrix> {
  const n = a.rows
  const system = new Matrix(n, n + b.columns)
  const { columns, data } = system
  for (let i = 0; i < n; i++) {
    system.row(i).set(a.row(i))
    system.row(i, n).set(b.row(i))
  }
  for (let start = 0; start < n; start += PANEL) {
    const stop = Math.min(n, start + PANEL)
    eliminatePanel(system, start, stop)
    if (stop === n) break
    system.subtract(
      await multiply(system.block(stop, n, start, stop), system.block(start, stop, stop)),
      stop,
      stop,
    )
  }
  for (let stop = n; stop > 0; stop -= PANEL) {
    const start = Math.max(0, stop - PANEL)
    if (stop < n) {
      system.subtract(await multiply(system.block(start, stop, stop, n), system.block(stop, n, n)), start, n)
    }
    for (let i = stop - 1; i >= start; i--) {
      for (let k = i + 1; k < stop; k++) {
        addScaled(data, i * columns + n, -data[i * columns + k], data, k * columns + n, b.columns)
      }
      for (let j = n; j < columns; j++) data[i * columns + j] /= data[i * columns + i]
    }
  }
  return system.block(0, n, n)
}
