/** Float32 forward passes, as programs of the array language, so that every back end can run them. */
import {
  concatenate,
  matmul,
  max,
  negative,
  relu,
  reshape,
  square,
  stack,
  sum,
  type Tensor,
} from '#shared/array/index'
import type { Shape } from '#shared/contest/rounds'
import { truthGroupCount } from '#shared/contest/truth'
import type { Backend } from '../../backends/backend'
import { prepareFunction, type Runnable } from './runnable'

/** A CPU does best while a batch stays in its cache. */
export const cpuBatchRows = 512
/** Points are dealt out in blocks of so many, with their antipodes. */
export const pairsInBlock = 128

/** A GPU is sent the weights with each batch, so it takes all the `points` at once, as far as a buffer allows. */
export function batchRows(backend: Backend, points: number, dimension: number): number {
  const most = backend.name === 'gpu' ? 2 ** 24 / dimension : cpuBatchRows
  return 2 ** Math.ceil(Math.log2(Math.max(2 * pairsInBlock, Math.min(points, most))))
}

interface Layers {
  preActivations: Tensor[]
  activations: Tensor[]
}

function layersFrom(first: Tensor, weights: readonly Tensor[]): Layers {
  const [preActivations, activations] = [[first], [relu(first)]]
  for (const matrix of weights.slice(1)) {
    preActivations.push(matmul(activations.at(-1)!, matrix))
    activations.push(relu(preActivations.at(-1)!))
  }
  return { preActivations, activations }
}

const sumsOf = (layers: readonly Tensor[]): Tensor => stack(layers.map((layer) => sum(layer, 0)))

/** Takes half a batch of points and a first matrix, and adds the antipodes itself. */
function prepareOnPairs<Output extends string>(
  backend: Backend,
  shape: Shape,
  dimension: number,
  rows: number,
  results: (layers: Layers) => Record<Output, Tensor>,
): Promise<Runnable<'points' | 'first', Output>> {
  const inputs = { points: [rows / 2, dimension], first: [dimension, shape.width] }
  return prepareFunction(backend, shape, inputs, ({ points, first }, weights) => {
    const half = matmul(points, first)
    return results(layersFrom(concatenate([half, negative(half)]), weights))
  })
}

export type DesignForward = Runnable<'points' | 'first', 'totals'>

/** Its totals are each layer's sums over the rows, then the last layer's sums of squares. */
export function prepareDesignForward(
  backend: Backend,
  shape: Shape,
  dimension: number,
  rows: number,
): Promise<DesignForward> {
  return prepareOnPairs(backend, shape, dimension, rows, ({ activations }) => ({
    totals: sumsOf([...activations, square(activations.at(-1)!)]),
  }))
}

export type SurveyForward = Runnable<
  'points' | 'first',
  'sums' | 'squares' | 'preSums' | 'preSquares' | 'peaks' | 'depths' | 'last'
>

/** What the pilot needs to know of each neuron, and the last layer row by row. */
export function prepareSurveyForward(
  backend: Backend,
  shape: Shape,
  dimension: number,
  rows: number,
): Promise<SurveyForward> {
  return prepareOnPairs(backend, shape, dimension, rows, ({ preActivations: pre, activations: layers }) => {
    const { sums: preSums, squares: preSquares } = moments(pre)
    return {
      ...moments(layers),
      preSums,
      preSquares,
      peaks: stack(pre.map((layer) => max(layer, 0))),
      depths: stack(pre.map((layer) => max(negative(layer), 0))),
      last: layers.at(-1)!,
    }
  })
}

export type PlainForward = Runnable<'points', 'sums' | 'squares' | 'groups'>

/** The forward of the official harness. Row i of the last layer is also summed into group i mod 8. */
export function preparePlainForward(backend: Backend, shape: Shape, rows: number): Promise<PlainForward> {
  return prepareFunction(backend, shape, { points: [rows, shape.width] }, ({ points }, weights) => {
    const layers = layersFrom(matmul(points, weights[0]), weights).activations
    const dealt = reshape(layers.at(-1)!, [rows / truthGroupCount, truthGroupCount * shape.width])
    return { ...moments(layers), groups: sum(dealt, 0) }
  })
}

function moments(layers: readonly Tensor[]): { sums: Tensor; squares: Tensor } {
  return { sums: sumsOf(layers), squares: sumsOf(layers.map((layer) => square(layer))) }
}
