import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { Mlp } from '#shared/contest/seeds'
import type { Data } from '../../backends/backend'
import predict from '../../runtime/tasks/predict'
import { defineTask } from '../../runtime/tasks/task'
import { weightsOf } from '../../runtime/weights'
import { frozenInput, weightsInput } from './frozen'
import { readShelved, reusingReader, shelve } from './shelf'

const programs = new LRUCache<string, Uint8Array<ArrayBuffer>>({ max: 4 })
/** A worker takes one task at a time. */
const [readFrozen, readWeights] = [reusingReader(), reusingReader()]

/** Reading them is several times quicker than drawing them. */
async function keptWeights(mlp: Mlp, path?: string): Promise<readonly Float32Array[]> {
  const kept = path && readShelved<Float32Array[]>(path, readWeights)
  if (kept) return kept
  const weights = await weightsOf(mlp)
  if (path) shelve(path, weights)
  return weights
}

/** `predict` for a program that runs thousands of times: it is sent only once, and may read frozen values. */
export default defineTask({
  input: predict.input.extend({
    lesson: z.string().max(100),
    program: z.instanceof(Uint8Array).optional(),
    /** Never from a cluster. */
    files: z.object({ frozen: z.string(), weights: z.string().optional() }).optional(),
  }),
  async run(
    { lesson, files, ...task },
    context,
  ): Promise<{ lacks: 'program' | 'frozen' } | Awaited<ReturnType<typeof predict.run>>> {
    if (task.program) programs.set(lesson, task.program)
    const program = programs.get(lesson)
    if (!program) return { lacks: 'program' }
    if (files) {
      const frozen = readShelved<Data[]>(files.frozen, readFrozen)
      if (!frozen) return { lacks: 'frozen' }
      for (const [at, data] of frozen.entries()) task.inputs[frozenInput(at)] = data
      for (const [layer, W] of (await keptWeights(task.mlp, files.weights)).entries())
        task.inputs[weightsInput(layer)] = W
    }
    return predict.run({ ...task, program }, context)
  },
})
