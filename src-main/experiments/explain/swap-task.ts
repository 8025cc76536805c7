import { z } from 'zod'
import { sampleCountSchema } from '#shared/api/network'
import { mlpSchema, seedSchema } from '#shared/contest/seeds'
import { sum } from '#shared/contest/statistics'
import type { Data, Inputs } from '../../backends/backend'
import { backendFor, backendSchema } from '../../runtime/tasks/backend'
import predict from '../../runtime/tasks/predict'
import { defineTask } from '../../runtime/tasks/task'
import { PRODUCTS, productsOf } from './swap-noise'
import { less, sampleHalves, type Swap } from './swap-sample'

const data = z.custom<Data>((value) => value instanceof Float32Array || value instanceof Float64Array)

const stretchSchema = z.object({
  key: z.string().max(100),
  program: z.instanceof(Uint8Array),
  reads: z.record(z.string(), z.string()),
  gives: z.record(z.string(), z.int().min(0)),
  seconds: z.number(),
})
const tailSchema = stretchSchema.extend({
  label: z.string(),
  swapped: z.custom<Swap['swapped']>(Array.isArray),
  isStored: z.boolean(),
})

/** Samples one MLP and runs each swap. It gives the tails' products in order, or NaNs for one that fails. */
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
  run: async ({ mlp, backend, samples, truth, draws, stages, samplingSeconds }, context) => {
    const tails = stages.flatMap((stage) => stage.tails)
    const runSeconds = sum(
      [...stages.map(({ head }) => head), ...tails, ...tails].map(({ seconds }) => seconds),
    )
    const tell = (spent: number, label: string): void =>
      context.progress({ fraction: spent / (samplingSeconds + draws.length * runSeconds), label })
    const onProgress = (fraction: number): void => tell(fraction * samplingSeconds, 'sampling')
    const halvesOf = await sampleHalves(
      await backendFor(backend, context),
      { mlp, samples, onProgress },
      truth,
      tails,
    )

    const results = new Float64Array(PRODUCTS * tails.length)
    let spent = samplingSeconds
    for (const { seed, inputs: own } of draws) {
      let held = new Map<string, Data>()

      /** Undefined if it fails. */
      async function run(
        { reads, gives, ...stretch }: z.output<typeof stretchSchema>,
        given?: Inputs,
      ): Promise<Data[] | undefined> {
        const [wanted, read] = [
          Object.values(gives),
          Object.entries(reads).map(([name, digest]) => [name, held.get(digest)]),
        ]
        if (wanted.length === 0) return []
        const inputs = { ...own, ...given, ...Object.fromEntries(read) }
        const result = await predict.run(
          { ...stretch, wanted, inputs, mlp, seed, backend },
          { ...context, progress: () => {} },
        )
        spent += stretch.seconds
        return 'values' in result ? result.values : undefined
      }

      for (const { head, tails: group, kept } of stages) {
        const values = await run(head)
        if (!values) return results.fill(NaN)
        Object.keys(head.gives).forEach((digest, at) => held.set(digest, values[at]))
        for (const tail of group) {
          tell(spent, tail.label)
          const vectors: Data[][] = []
          for (const { inputs, noises } of halvesOf(tail)) {
            const [output] = (await run(tail, inputs)) ?? [truth.means.map(() => NaN)]
            vectors.push([less(output.subarray(-mlp.width), truth.means.subarray(-mlp.width)), ...noises])
          }
          const start = PRODUCTS * tails.indexOf(tail)
          productsOf(vectors).forEach((product, at) => (results[start + at] += product / draws.length))
        }
        held = new Map(kept.map((digest) => [digest, held.get(digest)!]))
      }
    }
    return results
  },
})
