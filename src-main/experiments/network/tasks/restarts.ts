import { z } from 'zod'
import { surveyLimits } from '#shared/api/network'
import { gram, sum } from '#shared/array/index'
import { withInputs } from '#shared/array/passes'
import { mlpSchema } from '#shared/contest/seeds'
import type { Backend } from '../../../backends/backend'
import { backendFor, backendSchema } from '../../../runtime/tasks/backend'
import { programSchema } from '../../../runtime/tasks/program-schema'
import { defineTask } from '../../../runtime/tasks/task'
import { weightsOf } from '../../../runtime/weights'
import { inBatches, sampleBatches, type Sampling } from '../batches'

const MOST_ROWS = 4096
const nodeId = z.int().min(0)

/** For each layer, the sample's mean, and its covariance where asked for. */
async function sampledMoments(
  backend: Backend,
  sampling: Sampling,
  needsCovariance: (layer: number) => boolean,
  onProgress: (fraction: number) => void,
): Promise<Float64Array[][]> {
  const rows = sampling.rows * sampling.batches
  let moments: Float64Array[][] | undefined
  let done = 0
  const batches = sampleBatches(backend, sampling, (_, h, layer) => [
    sum(h, 0),
    ...(needsCovariance(layer) ? [gram(h)] : []),
  ])
  for await (const layers of batches) {
    moments ??= layers.map((sums) => sums.map(({ length }) => new Float64Array(length)))
    const added = layers.flat()
    moments.flat().forEach((moment, index) => {
      for (let at = 0; at < moment.length; at++) moment[at] += added[index][at] / rows
    })
    onProgress(++done / sampling.batches)
  }
  for (const [mean, square] of moments!) {
    const { length } = mean
    square?.forEach((value, at) => (square[at] = value - mean[Math.floor(at / length)] * mean[at % length]))
  }
  return moments!
}

/**
 * Runs a chain as usual, then from a sample's own moments at each of `states`. Each result is the last
 * layer's error against that same sample's mean, so most of the sample's noise cancels.
 */
export default defineTask({
  input: z.object({
    mlp: mlpSchema,
    samples: z.int().min(2).max(surveyLimits.mostSamples),
    stream: z.int().min(1).max(2),
    backend: backendSchema,
    program: programSchema,
    /** The nodes that hold the chain's moments after a layer, which counts from 0. */
    states: z.array(z.object({ layer: z.int().min(0), mean: nodeId, covariance: nodeId })),
    finalMean: nodeId,
  }),
  run: async (
    { mlp, samples, stream, program, states, finalMean, ...input },
    context,
  ): Promise<Float64Array[]> => {
    const backend = await backendFor(input.backend, context)
    const moments = await sampledMoments(
      backend,
      { mlp, stream, ...inBatches(samples, MOST_ROWS) },
      (layer) => states.some((state) => state.layer === layer),
      (fraction) => context.progress({ fraction: fraction / 2, label: 'Sampling the true moments' }),
    )
    const [target] = moments.at(-1)!
    const weights = await weightsOf(mlp)
    const errors: Float64Array[] = []
    for (const state of [null, ...states]) {
      const restarted = state
        ? withInputs(program, { mean: state.mean, covariance: state.covariance })
        : program
      const inputs = state
        ? { mean: moments[state.layer][0], covariance: moments[state.layer][1] }
        : undefined
      const prepared = await backend.prepare(restarted, { wanted: [finalMean] })
      const values = await prepared.run({ weights, seed: mlp.seed, inputs }).finally(() => prepared.dispose())
      errors.push(Float64Array.from(values.get(finalMean)!, (mean, neuron) => mean - target[neuron]))
      const left = 1 - errors.length / (states.length + 1)
      context.progress({
        fraction: 1 - left ** 2 / 2,
        label: `Restarting at layer ${(state?.layer ?? -1) + 1}`,
      })
    }
    return errors
  },
})
