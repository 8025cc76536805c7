/** Cholesky's factorisation and Gaussian elimination, by halves, so that most of their work is products. */
import { NumericalError } from '../backend'
import { Matrix, PANEL, addScaled, dot, type Multiply } from './matrix'

/** Reads the lower triangle. As in numpy, a NaN spreads and raises nothing. */
export async function cholesky(a: Matrix, multiply: Multiply): Promise<Matrix> {
  const n = a.rows
  const factor = a.block(0, n)
  const l = factor.data
  async function factorise(start: number, stop: number): Promise<void> {
    if (stop - start <= PANEL) return factorisePanel(start, stop)
    const middle = (start + stop) >> 1
    await factorise(start, middle)
    const done = factor.block(middle, n, start, middle)
    factor.subtract(await multiply(done, done.band(0, stop - middle), true), middle, middle)
    await factorise(middle, stop)
  }
  function factorisePanel(start: number, stop: number): void {
    for (let i = start; i < n; i++) {
      for (let j = start; j < stop && j <= i; j++) {
        const rest = l[i * n + j] - dot(l, i * n + start, l, j * n + start, j - start)
        if (i === j && rest <= 0) throw new NumericalError('cholesky: the matrix is not positive definite')
        l[i * n + j] = i === j ? Math.sqrt(rest) : rest / l[j * n + j]
      }
    }
  }
  await factorise(0, n)
  for (let i = 0; i < n; i++) factor.row(i, i + 1).fill(0)
  return factor
}

/**
 * Solves for the rows of `x` from `start` to `stop` in place, in its columns from `left` to `right`, with that part
 * of the upper triangle of `lu`, or of its lower triangle and a diagonal of ones.
 */
async function substitute(
  lu: Matrix,
  isUpper: boolean,
  x: Matrix,
  [start, stop, left, right]: number[],
  multiply: Multiply,
): Promise<void> {
  if (stop - start <= PANEL) return substitutePanel(lu, isUpper, x, start, stop, left, right)
  const middle = (start + stop) >> 1
  const halves = [
    [start, middle],
    [middle, stop],
  ] as const
  const [first, second] = isUpper ? halves.toReversed() : halves
  await substitute(lu, isUpper, x, [...first, left, right], multiply)
  const known = right - left === x.columns ? x.band(...first) : x.block(...first, left, right)
  x.subtract(await multiply(lu.block(...second, ...first), known), second[0], left)
  await substitute(lu, isUpper, x, [...second, left, right], multiply)
}

function substitutePanel(
  lu: Matrix,
  isUpper: boolean,
  { data, columns }: Matrix,
  start: number,
  stop: number,
  left: number,
  right: number,
): void {
  for (let turn = start; turn < stop; turn++) {
    const i = isUpper ? start + stop - 1 - turn : turn
    const [row, factors] = [i * columns + left, lu.row(i)]
    for (let k = isUpper ? i + 1 : start; k < (isUpper ? stop : i); k++)
      addScaled(data, row, -factors[k], data, k * columns + left, right - left)
    if (isUpper) for (let at = row; at < row + right - left; at++) data[at] /= factors[i]
  }
}

/** Clears the columns from `start` to `stop` below the diagonal, and leaves the multipliers there. */
async function eliminate(
  lu: Matrix,
  x: Matrix,
  start: number,
  stop: number,
  multiply: Multiply,
): Promise<void> {
  if (stop - start <= PANEL) return eliminatePanel(lu, x, start, stop)
  const middle = (start + stop) >> 1
  await eliminate(lu, x, start, middle, multiply)
  await substitute(lu, false, lu, [start, middle, middle, stop], multiply)
  const done = await multiply(lu.block(middle, lu.rows, start, middle), lu.block(start, middle, middle, stop))
  lu.subtract(done, middle, middle)
  await eliminate(lu, x, middle, stop, multiply)
}

function eliminatePanel(lu: Matrix, x: Matrix, start: number, stop: number): void {
  const { rows: n, data } = lu
  for (let k = start; k < stop; k++) {
    let pivot = k
    for (let i = k + 1; i < n; i++) if (Math.abs(data[i * n + k]) > Math.abs(data[pivot * n + k])) pivot = i
    if (data[pivot * n + k] === 0) throw new NumericalError('solve: the matrix is singular')
    for (const matrix of pivot === k ? [] : [lu, x]) {
      const displaced = matrix.row(k).slice()
      matrix.row(k).set(matrix.row(pivot))
      matrix.row(pivot).set(displaced)
    }
    for (let i = k + 1; i < n; i++) {
      const multiplier = (data[i * n + k] /= data[k * n + k])
      addScaled(data, i * n + k + 1, -multiplier, data, k * n + k + 1, stop - k - 1)
    }
  }
}

/** With partial pivoting. As in numpy, only a pivot of exactly zero counts as singular. */
export async function solve(a: Matrix, b: Matrix, multiply: Multiply): Promise<Matrix> {
  const n = a.rows
  const [lu, x] = [a.block(0, n), b.block(0, n)]
  await eliminate(lu, x, 0, n, multiply)
  for (const isUpper of [false, true]) await substitute(lu, isUpper, x, [0, n, 0, x.columns], multiply)
  return x
}
