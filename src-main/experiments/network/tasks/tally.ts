import { z } from 'zod'
import { surveyLimits } from '#shared/api/network'
import { transpose } from '#shared/array/index'
import { mlpSchema } from '#shared/contest/seeds'
import { backendFor, backendSchema } from '../../../runtime/tasks/backend'
import { defineTask } from '../../../runtime/tasks/task'
import { inBatches, sampleBatches } from '../batches'
import { addBatch, tallyFor, type Tally } from '../tally'

/** Every layer of a batch is held at once. */
const MOST_ROWS = 512

/** Tallies every neuron's pre-activation over plain Gaussian inputs. */
export default defineTask({
  input: z.object({
    mlp: mlpSchema,
    samples: z.int().min(surveyLimits.fewestSamples).max(surveyLimits.mostSamples),
    backend: backendSchema,
  }),
  run: async ({ mlp, samples, backend }, context): Promise<Tally[]> => {
    const sampling = { mlp, stream: 0, ...inBatches(samples, MOST_ROWS) }
    const tallies: Tally[] = []
    for await (const layers of sampleBatches(await backendFor(backend, context), sampling, (z) => [
      transpose(z),
    ])) {
      layers.forEach(([z], layer) => addBatch((tallies[layer] ??= tallyFor(z, mlp.width)), z))
      context.progress({ fraction: tallies[0].rows / samples, label: 'Sampling the network' })
    }
    return tallies
  },
})
