/** The lowest point of a loss that is taken as quadratic: on each MLP it changes by 2 g·δ + δ·Hδ. */
import { setImmediate } from 'node:timers/promises'
import { dot, sum } from '#shared/contest/statistics'
import { solve } from '../../backends/host/elimination'
import { Matrix, addScaled, multiply } from '../../backends/host/matrix'

/** As shares of H's diagonal, so that no unit matters. Below the least, large effects would have to cancel exactly. */
const ridges = [3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]

export const timesVector = (matrix: Matrix, vector: ArrayLike<number>): Float64Array =>
  Float64Array.from({ length: matrix.rows }, (_, row) => dot(matrix.row(row), vector))

export function meanRow({ rows, columns, data }: Matrix): Float64Array {
  const mean = new Float64Array(columns)
  for (let row = 0; row < rows; row++) addScaled(mean, 0, 1 / rows, data, row * columns, columns)
  return mean
}

export const diagonalOf = ({ rows, data }: Matrix): Float64Array =>
  Float64Array.from({ length: rows }, (_, at) => data[at * (rows + 1)])

/** The inverse of H with `ridge` times its diagonal added. An entry that nothing depends on gets zeros. */
export async function dampedInverse(curvature: Matrix, ridge: number): Promise<Matrix> {
  const { rows } = curvature
  const units = diagonalOf(curvature).map((size) => (size > 0 ? size ** -0.5 : 0))
  const scaled = (data: Float64Array<ArrayBuffer>): Matrix =>
    new Matrix(
      rows,
      rows,
      data.map((entry, at) => entry * units[at % rows] * units[Math.floor(at / rows)]),
    )
  const damped = scaled(curvature.data)
  for (let at = 0; at < rows; at++) damped.data[at * (rows + 1)] = 1 + ridge
  const { data } = await solve(damped, Matrix.identity(rows), multiply)
  // This is the engine's own thread.
  await setImmediate()
  return scaled(data)
}

/** The ridge whose steps do best on MLPs that are left out, one at a time. `slopes` has a row g for each. */
export async function bestRidge(curvature: Matrix, slopes: Matrix): Promise<number> {
  const { rows: count, columns } = slopes
  if (count < 2) return 1
  const mean = meanRow(slopes)
  const downhill = slopes.data.map((own, at) => (own - count * mean[at % columns]) / (count - 1))
  const changes: number[] = []
  for (const ridge of ridges) {
    const steps = multiply(new Matrix(count, columns, downhill), await dampedInverse(curvature, ridge), true)
    changes.push(2 * dot(steps.data, slopes.data) + dot(steps.data, multiply(steps, curvature, true).data))
  }
  return ridges[changes.indexOf(Math.min(...changes))]
}

/**
 * The entries that the loss depends on, best first, each with the loss's change if only it and those before it move.
 * Each turn holds the entry that the others can best make up for.
 */
export async function rankingOf(
  curvature: Matrix,
  slope: Float64Array,
  ridge: number,
): Promise<{ entry: number; change: number }[]> {
  const inverse = await dampedInverse(curvature, ridge)
  const { rows, data } = inverse
  const step = timesVector(inverse, slope)
  const moving = new Set([...step.keys()].filter((entry) => data[entry * (rows + 1)] > 0))
  const worthOf = (entry: number): number => step[entry] ** 2 / data[entry * (rows + 1)]
  const ranking = []
  while (moving.size > 0) {
    const entry = [...moving].reduce((least, other) => (worthOf(other) < worthOf(least) ? other : least))
    ranking.unshift({ entry, change: -sum([...moving].map((at) => step[at] * slope[at])) })
    const pivots = inverse.row(entry).slice()
    addScaled(step, 0, -step[entry] / pivots[entry], pivots, 0, rows)
    for (const row of moving) addScaled(data, row * rows, -pivots[row] / pivots[entry], pivots, 0, rows)
    moving.delete(entry)
  }
  return ranking
}

/** Makes the curvature agree with the change of slope over one step, by Broyden, Fletcher, Goldfarb and Shanno. */
export function correctCurvature(
  curvature: Matrix,
  step: ArrayLike<number>,
  change: ArrayLike<number>,
): void {
  const { rows, data } = curvature
  const expected = timesVector(curvature, step)
  const [found, assumed] = [dot(change, step), dot(expected, step)]
  // Less than this is rounding, or a kink.
  if (!(found > 0.05 * assumed && assumed > 0)) return
  for (let at = 0; at < data.length; at++) {
    const [row, column] = [Math.floor(at / rows), at % rows]
    data[at] += (change[row] * change[column]) / found - (expected[row] * expected[column]) / assumed
  }
}
