/**
 * Steps that need no tuning. The spread of a slope from batch to batch is in proportion to the loss's curvature along
 * it, so dividing by that spread gives each entry a step in its own units, whatever those are. The columns of an
 * array, which are often correlated inputs, are taken together.
 */
import { solve } from '../../backends/host/elimination'
import { Matrix, multiply } from '../../backends/host/matrix'

const momentum = 0.9
/** The share of the spreads that one step keeps. */
const memory = 0.99
const damping = 0.1
const mostColumns = 160
/** The columns' correlations take in one step of so many once they have settled, and are inverted at one of so many. */
const every = { correlating: 4, inverting: 16 }

/** One array, or all the numbers. */
export interface Group {
  rows: number
  columns: number
  /** For each entry, the longest step that it may take. */
  limits: Float32Array
  velocity: Float64Array<ArrayBuffer>
  /** For each row, the variance of its slopes. */
  spreads: Float64Array
  /** Between the columns, with each row at unit spread. */
  products: Float64Array
  /** How many rows of slopes those have seen. */
  seen: number
  inverse: Float64Array<ArrayBuffer>
}

/** `width` is the length of the last axis. */
export function groupOf(width: number, limits: Float32Array): Group {
  const columns = width > mostColumns ? 1 : width
  const rows = limits.length / columns
  const [products, inverse] = [0, 1].map(() => new Float64Array(columns ** 2))
  return {
    rows,
    columns,
    limits,
    products,
    inverse,
    seen: 0,
    velocity: new Float64Array(limits.length),
    spreads: new Float64Array(rows),
  }
}

/** How many entries the loss has depended on. */
export const freedomOf = ({ spreads, columns }: Group): number =>
  columns * spreads.filter((spread) => spread > 0).length

function correlate(group: Group, slope: Float64Array): void {
  const { rows, columns, spreads, products } = group
  const live = [...Array(rows).keys()].filter((row) => spreads[row] > 0)
  if (live.length === 0) return
  const share = Math.max(1 - memory, live.length / (group.seen += live.length))
  for (let at = 0; at < products.length; at++) products[at] *= 1 - share
  for (const row of live) {
    const [from, weight] = [row * columns, share / live.length / spreads[row]]
    for (let i = 0; i < columns; i++) {
      const factor = weight * slope[from + i]
      for (let j = 0; j <= i; j++) products[i * columns + j] += factor * slope[from + j]
    }
  }
}

/** Takes in one batch's slope. `step` counts from 0. */
export function observe(group: Group, slope: Float64Array, step: number): void {
  const { rows, columns, velocity, spreads } = group
  const share = Math.max(1 - memory, 1 / (step + 1))
  // Far from the best values, most of a slope is the same in every batch. That part is no spread.
  const surprise = slope.map((entry, at) => entry - velocity[at])
  for (let row = 0; row < rows; row++) {
    let squares = 0
    for (let at = row * columns; at < (row + 1) * columns; at++) {
      velocity[at] += (1 - momentum) * surprise[at]
      squares += surprise[at] ** 2
    }
    // A row whose slopes are growing fast, as behind weights that start at 0, must not go by its old ones.
    spreads[row] = Math.max(spreads[row] + share * (squares / columns - spreads[row]), squares / columns / 16)
  }
  if (group.seen < 50 * columns || step % every.correlating === 0) correlate(group, surprise)
}

/** Call it before each step's `observe`. */
export async function refresh(group: Group, step: number): Promise<void> {
  if (step > every.inverting && step % every.inverting !== 0) return
  const { columns, products, seen } = group
  // Few slopes say little about correlations.
  const stress = 1 + damping + columns / (seen + 1)
  const damped = products.map((_, at) => {
    const [i, j] = [Math.floor(at / columns), at % columns]
    return i === j ? stress * products[at] + 1e-6 : products[Math.max(i, j) * columns + Math.min(i, j)]
  })
  const identity = Matrix.identity(columns)
  group.inverse = (await solve(new Matrix(columns, columns, damped), identity, multiply)).data
}

/** Moves `values` downhill. Each entry's jitter then adds about `size` / 4 to the loss. */
export function move(
  { rows, columns, limits, velocity, spreads, inverse }: Group,
  values: Float32Array,
  size: number,
  reach: number,
): void {
  const { data: direction } = multiply(
    new Matrix(rows, columns, velocity),
    new Matrix(columns, columns, inverse),
  )
  for (let row = 0; row < rows; row++) {
    if (spreads[row] === 0) continue
    const factor = size / spreads[row]
    for (let at = row * columns; at < (row + 1) * columns; at++) {
      const limit = reach * limits[at]
      values[at] -= Math.max(-limit, Math.min(limit, factor * direction[at]))
    }
  }
}
