/** The true values that a swap is given: two halves of a sample, each with what is known of its noise. */
import { concatenate, expand, formula, select } from '#shared/array/index'
import type { Mlp } from '#shared/contest/seeds'
import { meanRow } from '#shared/contest/spread'
import type { Backend, Data, Inputs } from '../../backends/backend'
import { weightsOf } from '../../runtime/weights'
import { prepareFunction } from '../../truth/sampling/runnable'
import { meanOf, rowsOf } from '../../truth/sampling/vectors'
import { sampleValues, type PairName, type SampledLayer, type Sampling } from '../network/sample'
import { partsAround } from './swap-noise'

export interface Swap {
  /** The inputs that take true values, at layers from 1. */
  swapped: { input: string; value: keyof SampledLayer; layer: number }[]
  /** They are all means, which the stored truth has far more precisely than a fresh sample. */
  isStored: boolean
}

export interface Half {
  inputs: Inputs
  /** Of the same half's means, as `partsAround` cuts it. */
  noises: Data[]
}

export const less = (a: Data, b: Data): Data => Float64Array.from(a, (value, at) => value - b[at])

/** Takes each layer's row through the later gates and weights. */
async function carried(backend: Backend, mlp: Mlp, rows: Data[], gates: Data[]): Promise<Data[]> {
  const shape = [mlp.depth, mlp.width]
  const carrier = await prepareFunction(
    backend,
    mlp,
    { rows: shape, gates: shape },
    (given, [, ...later]) => ({
      ends: later.reduce(
        (earlier, W, at) =>
          concatenate([
            formula('(earlier @ W) * gate', { earlier, W, gate: select(given.gates, 0, at + 1) }),
            expand(select(given.rows, 0, at + 1), 0),
          ]),
        expand(select(given.rows, 0, 0), 0),
      ),
    }),
  )
  const flat = (each: Data[]): Float32Array => Float32Array.from(each.flatMap((row) => [...row]))
  const inputs = { rows: flat(rows), gates: flat(gates) }
  const { ends } = await carrier.run(await weightsOf(mlp), inputs).finally(carrier.dispose)
  return rowsOf(ends, mlp.width)
}

/** Samples what all of `swaps` need, and gives each one's halves. */
export async function sampleHalves(
  backend: Backend,
  { mlp, samples, onProgress }: Pick<Sampling, 'mlp' | 'samples' | 'onProgress'>,
  truth: { means: Data; noiseFloors: number[] },
  swaps: readonly Swap[],
): Promise<(swap: Swap) => Half[]> {
  const layersOf = (name: PairName): number[] =>
    swaps.flatMap(({ swapped }) => swapped.flatMap(({ value, layer }) => (value === name ? layer : [])))
  const pairs = { preCovariance: layersOf('preCovariance'), covariance: layersOf('covariance') }
  const halves: SampledLayer[][] = []
  for (const half of [0, 1])
    halves[half] = await sampleValues(backend, {
      ...{ mlp, pairs, samples: samples / 2, stream: half + 1 },
      onProgress: (fraction) => onProgress?.((half + fraction) / 2),
    })
  const means = rowsOf(truth.means, mlp.width)
  const gates = means.map((_, layer) => meanRow(halves.map((half) => half[layer].gate)))
  const noises: Data[][] = []
  for (const half of halves)
    noises.push(
      await carried(
        backend,
        mlp,
        half.map(({ mean }, layer) => less(mean, means[layer])),
        gates,
      ),
    )

  return ({ swapped, isStored }) => {
    const { layer: last } = swapped.at(-1)!
    const halfOf = (read: (value: keyof SampledLayer, layer: number) => Data, noise: Data[]): Half => ({
      inputs: Object.fromEntries(swapped.map(({ input, value, layer }) => [input, read(value, layer - 1)])),
      noises: partsAround(noise, swapped[0].layer, less),
    })
    if (!isStored) return halves.map((half, at) => halfOf((value, layer) => half[layer][value]!, noises[at]))
    // The stored means are moved each way by the sample's noise, scaled to the truth's floor.
    const scale =
      Math.sqrt((truth.noiseFloors[last - 1] * samples) / meanOf(halves[0][last - 1].variance)) || 0
    return [scale / 2, -scale / 2].map((step) => {
      const mimic = (a: Data, b: Data): Data => less(a, b).map((gap) => step * gap)
      return halfOf(
        (_, layer) => less(means[layer], mimic(halves[1][layer].mean, halves[0][layer].mean)),
        noises[0].map((noise, layer) => mimic(noise, noises[1][layer])),
      )
    })
  }
}
