/** The linear case, solved exactly: a ridge regression for each layer, which may borrow from its neighbours. */
import { setImmediate } from 'node:timers/promises'
import { sum } from '#shared/contest/statistics'
import { cholesky } from '../../backends/host/elimination'
import { Matrix, addScaled, dot, multiply } from '../../backends/host/matrix'

/** One layer's Gram matrices of the design, with the target as the last column, summed over MLPs. */
export interface Equations {
  row: number
  training: Float64Array
  validation: Float64Array
}

/** Places in the lists below. */
export type Caution = [ridge: number, borrowing: number]
export const firstCaution: Caution = [3, 2]

/** As shares of the mean diagonal entry. */
const ridges = [1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100]
/** The weight of the next layer's equations, and then of each further one's again. */
const borrowings = [0, 0.2, 0.45, 0.7, 0.9]

const sideOf = (gram: Float64Array): number => Math.round(Math.sqrt(gram.length))

async function solved(gram: Float64Array<ArrayBuffer>, ridge: number): Promise<Float64Array> {
  const side = sideOf(gram)
  const count = side - 1
  const system = new Matrix(side, side, gram)
  const diagonal = Array.from({ length: side }, (_, at) => at * (side + 1))
  const size = sum(diagonal.slice(0, count).map((at) => gram[at])) / count
  if (size === 0) return new Float64Array(count)
  for (const at of diagonal) gram[at] += ridge * size
  // The factor's last row is then half of the solution.
  gram[diagonal[count]] *= 2
  const { data: factor } = await cholesky(system, multiply)
  const weights = factor.slice(count * side, count * side + count)
  for (let at = count - 1; at >= 0; at--) {
    weights[at] /= factor[diagonal[at]]
    for (let before = 0; before < at; before++) weights[before] -= weights[at] * factor[at * side + before]
  }
  return weights
}

/** What the weights add to the squared error. */
function costOf(weights: Float64Array, gram: Float64Array): number {
  const [count, side] = [weights.length, weights.length + 1]
  return weights.reduce(
    (total, weight, at) =>
      total + weight * (dot(gram, at * side, weights, 0, count) - 2 * gram[at * side + count]),
    0,
  )
}

async function solutionAt(
  layers: readonly Equations[],
  [ridge, borrowing]: Caution,
): Promise<Float64Array[]> {
  const solution: Float64Array[] = []
  for (const { row } of layers) {
    const pooled = new Float64Array(layers[0].training.length)
    for (const other of layers) {
      const weight = borrowings[borrowing] ** Math.abs(other.row - row)
      if (weight > 0.01) addScaled(pooled, 0, weight, other.training, 0, pooled.length)
    }
    solution.push(await solved(pooled, ridges[ridge]))
    // This is the engine's own thread.
    await setImmediate()
  }
  return solution
}

/** Each layer's weights, at the caution near `from` that does best on validation. `shares` weighs the rows. */
export async function regress(
  layers: readonly Equations[],
  shares: readonly number[],
  from: Caution,
): Promise<{ solution: Float64Array[]; caution: Caution }> {
  const tried = new Set<string>()
  async function attempt(
    caution: Caution,
  ): Promise<{ solution: Float64Array[]; caution: Caution; cost: number }> {
    tried.add(String(caution))
    const solution = await solutionAt(layers, caution)
    const costs = layers.map(
      ({ row, validation }, at) => (shares[row] ?? 1) * costOf(solution[at], validation),
    )
    return { solution, caution, cost: sum(costs) }
  }
  let best = await attempt(from)
  for (const [axis, count] of [ridges.length, borrowings.length].entries())
    for (const stride of [1, -1])
      for (;;) {
        const place = best.caution[axis] + stride
        const caution = best.caution.with(axis, place) as Caution
        const next = place >= 0 && place < count && !tried.has(String(caution)) && (await attempt(caution))
        if (!next || next.cost >= best.cost) break
        best = next
      }
  return best
}
