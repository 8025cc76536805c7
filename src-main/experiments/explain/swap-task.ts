import { z } from 'zod'
import { sampleCountSchema } from '#shared/api/network'
import { mlpSchema, seedSchema } from '#shared/contest/seeds'
import { sum } from '#shared/contest/statistics'
import type { Data, Inputs } from '../../backends/backend'
import { backendFor, backendSchema } from '../../runtime/tasks/backend'
import predict from '../../runtime/tasks/predict'
import { defineTask } from '../../runtime/tasks/task'
import { meanOf, rowsOf } from '../../truth/sampling/vectors'
import { sampleValues, type PairName, type SampledLayer } from '../network/sample'
import { productsOf, type Products } from './swap-noise'

const data = z.custom<Data>((value) => value instanceof Float32Array || value instanceof Float64Array)
const valueName = z.custom<keyof SampledLayer>((value) => typeof value === 'string')

const stretchSchema = z.object({
  key: z.string().max(100),
  program: z.instanceof(Uint8Array),
  reads: z.record(z.string(), z.string()),
  gives: z.record(z.string(), z.int().min(0)),
  seconds: z.number(),
})
const tailSchema = stretchSchema.extend({
  label: z.string(),
  /** The inputs that take true values. */
  swapped: z.array(z.object({ input: z.string(), value: valueName, layer: z.int().min(1) })),
  /** They are all means, which the stored truth has far more precisely than a fresh sample. */
  isStored: z.boolean(),
})
type Tail = z.output<typeof tailSchema>

interface Truth {
  means: Data[]
  floors: number[]
}

/** What one run is given, and the last layer of the same half. */
interface Half {
  inputs: Inputs
  last: Data
}

const inputsFrom = ({ swapped }: Tail, read: (value: keyof SampledLayer, layer: number) => Data): Inputs =>
  Object.fromEntries(swapped.map(({ input, value, layer }) => [input, read(value, layer - 1)]))

function sampledHalves(tail: Tail, halves: SampledLayer[][]): Half[] {
  return halves.map((layers) => ({
    inputs: inputsFrom(tail, (value, layer) => layers[layer][value]!),
    last: layers.at(-1)!.mean,
  }))
}

/** The stored means, moved each way by the sample's noise, scaled to the truth's floor where they are swapped. */
function storedHalves(tail: Tail, [first, second]: SampledLayer[][], truth: Truth, samples: number): Half[] {
  const latest = Math.max(...tail.swapped.map(({ layer }) => layer)) - 1
  const scale = Math.sqrt((truth.floors[latest] * samples) / meanOf(first[latest].variance)) || 0
  return [scale, -scale].map((step) => {
    const moved = (layer: number): Data =>
      truth.means[layer].map(
        (mean, at) => mean + (step * (first[layer].mean[at] - second[layer].mean[at])) / 2,
      )
    return { inputs: inputsFrom(tail, (_, layer) => moved(layer)), last: moved(first.length - 1) }
  })
}

/** Samples one MLP and runs each swap. It gives the tails' `Products` in order, or NaNs for one that fails. */
export default defineTask({
  input: z.object({
    mlp: mlpSchema,
    backend: backendSchema,
    samples: sampleCountSchema,
    truth: z.object({ means: data, noiseFloors: z.array(z.number()) }),
    /** With the inputs that the pipeline itself has. */
    draws: z.array(z.object({ seed: seedSchema, inputs: z.record(z.string(), data) })),
    stages: z.array(z.object({ head: stretchSchema, tails: z.array(tailSchema), kept: z.array(z.string()) })),
    /** Roughly, beside those of the stretches. */
    samplingSeconds: z.number(),
  }),
  run: async ({ mlp, backend, samples, draws, stages, samplingSeconds, ...input }, context) => {
    const tails = stages.flatMap((stage) => stage.tails)
    const runSeconds = stages.map(
      ({ head, tails }) => head.seconds + 2 * sum(tails.map((tail) => tail.seconds)),
    )
    const seconds = samplingSeconds + draws.length * sum(runSeconds)
    const tell = (spent: number, label: string): void =>
      context.progress({ fraction: spent / seconds, label })

    const layersOf = (name: PairName): number[] =>
      tails.flatMap(({ swapped }) => swapped.flatMap(({ value, layer }) => (value === name ? layer : [])))
    const halves: SampledLayer[][] = []
    for (const half of [0, 1])
      halves[half] = await sampleValues(await backendFor(backend, context), {
        ...{ mlp, samples: samples / 2, stream: half + 1 },
        pairs: { preCovariance: layersOf('preCovariance'), covariance: layersOf('covariance') },
        onProgress: (fraction) => tell((samplingSeconds * (half + fraction)) / 2, 'sampling'),
      })

    const truth = { means: rowsOf(input.truth.means, mlp.width), floors: input.truth.noiseFloors }
    const results = new Float64Array(6 * tails.length)
    let spent = samplingSeconds
    for (const { seed, inputs: own } of draws) {
      let held = new Map<string, Data>()

      async function run(
        { reads, gives, ...stretch }: z.output<typeof stretchSchema>,
        given: Inputs = {},
      ): Promise<Awaited<ReturnType<typeof predict.run>>> {
        const read = Object.entries(reads).map(([name, digest]) => [name, held.get(digest)])
        const inputs = { ...own, ...given, ...Object.fromEntries(read) }
        const task = { ...stretch, wanted: Object.values(gives), inputs, mlp, seed, backend }
        spent += stretch.seconds
        return predict.run(task, { ...context, progress: () => {} })
      }

      async function measure(tail: Tail): Promise<Products> {
        tell(spent, tail.label)
        const given = tail.isStored ? storedHalves(tail, halves, truth, samples) : sampledHalves(tail, halves)
        const outputs: Data[] = []
        for (const { inputs } of given) {
          const result = await run(tail, inputs)
          outputs.push('error' in result ? new Float32Array() : result.values[0].subarray(-mlp.width))
        }
        return productsOf(
          outputs,
          given.map(({ last }) => last),
          truth.means.at(-1)!,
        )
      }

      for (const { head, tails: group, kept } of stages) {
        const digests = Object.keys(head.gives)
        const result = digests.length > 0 ? await run(head) : { values: [] }
        if ('error' in result) return results.fill(NaN)
        digests.forEach((digest, at) => held.set(digest, result.values[at]))
        for (const tail of group)
          (await measure(tail)).forEach(
            (product, at) => (results[6 * tails.indexOf(tail) + at] += product / draws.length),
          )
        held = new Map(kept.map((digest) => [digest, held.get(digest)!]))
      }
    }
    return results
  },
})
