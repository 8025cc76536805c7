import { z } from 'zod'
import { mlpSchema, seedSchema } from '#shared/contest/seeds'
import { NumericalError, type Data, type Values } from '../../backends/backend'
import { refuseFadingWeights } from '../weight-scale'
import { withWeights } from '../weights'
import { backendFor, backendSchema } from './backend'
import { unpacked } from './packed'
import { readyOn } from './prepared'
import { programSchema } from './program-schema'
import { defineTask } from './task'

const nodeId = z.int().min(0)
const data = z.custom<Data>((value) => value instanceof Float32Array || value instanceof Float64Array)

/** Runs a program on one MLP, and gives the wanted values in order. */
export default defineTask({
  input: z.object({
    /** Equal only where `program` and `wanted` are. */
    key: z.string().max(100),
    program: z.union([z.instanceof(Uint8Array), programSchema]),
    wanted: z.array(nodeId),
    inputs: z.record(z.string(), data).default({}),
    mlp: mlpSchema,
    seed: seedSchema,
    backend: backendSchema,
  }),
  run: async (
    { key, program, wanted, inputs, mlp, seed, backend },
    context,
  ): Promise<{ values: Data[] } | { error: string }> => {
    const opened = await backendFor(backend, context)
    const place = `${backend} ${context.threads}`
    const { prepared, numbers, readsWeights } = await readyOn(
      opened,
      place,
      key,
      () => unpacked(program),
      wanted,
    )
    if (readsWeights) context.progress({ fraction: 0, label: 'drawing weights' })
    let toldAt = performance.now()
    const onProgress = (fraction: number): void => {
      if (performance.now() - toldAt < 50) return
      toldAt = performance.now()
      context.progress({ fraction, label: '' })
    }
    const run = async (weights: readonly Float32Array[]): Promise<Values> => {
      if (mlp.source.kind === 'file') refuseFadingWeights(unpacked(program), weights)
      return prepared.run({ weights, seed, inputs: { ...inputs, ...numbers }, onProgress })
    }
    try {
      const values = await (readsWeights ? withWeights(mlp, run) : run([]))
      return { values: wanted.map((id) => values.get(id)!) }
    } catch (error) {
      if (error instanceof NumericalError) return { error: error.message }
      throw error
    }
  },
})
