import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { Program } from '#shared/array/program'
import { mlpSchema, seedSchema } from '#shared/contest/seeds'
import { peakMemory } from '#shared/meter/memory'
import { NumericalError, type Data, type Prepared } from '../../backends/backend'
import { refuseFadingWeights } from '../weight-scale'
import { weightsOf } from '../weights'
import { backendFor, backendSchema } from './backend'
import { programSchema } from './program-schema'
import { defineTask } from './task'

const nodeId = z.int().min(0)
const data = z.custom<Data>((value) => value instanceof Float32Array || value instanceof Float64Array)

const roomBytes = 64e6
const prepared = new LRUCache<string, Prepared>({
  maxSize: roomBytes,
  dispose: (program) => void program.dispose(),
})

/**
 * A run needs two, however large: the whole program for an MLP's first draw, and the random part for the others.
 * A sweep takes each MLP through many, and preparing a small one takes far longer than running it.
 */
function roomFor(program: Program): number {
  return Math.min(roomBytes / 2, 1e6 + 3 * peakMemory(program).bytes + 2e3 * program.nodes.length)
}

/** Runs a program on one MLP, and gives the wanted values in order. */
export default defineTask({
  input: z.object({
    /** Equal only where `program` and `wanted` are. */
    key: z.string().max(100),
    program: programSchema,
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
    const readsWeights = program.nodes.some(({ op }) => op === 'weights')
    if (readsWeights) context.progress({ fraction: 0, label: 'drawing weights' })
    const name = `${key} ${backend} ${context.threads}`
    if (!prepared.has(name)) {
      const opened = await backendFor(backend, context)
      prepared.set(name, await opened.prepare(program, { wanted }), {
        size: roomFor(program),
      })
    }
    let toldAt = performance.now()
    const onProgress = (fraction: number): void => {
      if (performance.now() - toldAt < 50) return
      toldAt = performance.now()
      context.progress({ fraction, label: '' })
    }
    const weights = readsWeights ? await weightsOf(mlp) : []
    if (mlp.source.kind === 'file') refuseFadingWeights(program, weights)
    try {
      const values = await prepared.get(name)!.run({ weights, seed, inputs, onProgress })
      return { values: wanted.map((id) => values.get(id)!) }
    } catch (error) {
      if (error instanceof NumericalError) return { error: error.message }
      throw error
    }
  },
})
