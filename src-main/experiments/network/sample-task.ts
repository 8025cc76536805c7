import { z } from 'zod'
import { sampleCountSchema } from '#shared/api/network'
import { mlpSchema } from '#shared/contest/seeds'
import type { Data } from '../../backends/backend'
import { backendFor, backendSchema } from '../../runtime/tasks/backend'
import { defineTask } from '../../runtime/tasks/task'
import { addBatch, histogramsFor, type Histograms } from './histogram'
import { sampleValues, type SampledLayer } from './sample'

/** By layer. */
export interface NetworkSample {
  layers: SampledLayer[]
  histograms: Histograms[]
}

export default defineTask({
  input: z.object({
    mlp: mlpSchema,
    samples: sampleCountSchema,
    stream: z.int().min(0).max(2),
    backend: backendSchema,
    /** How many first neurons have their covariances taken. */
    pairedNeurons: z.int().min(1).optional(),
    withHistograms: z.boolean().default(false),
  }),
  run: async ({ backend, withHistograms, ...sampling }, context): Promise<NetworkSample> => {
    const { width, depth } = sampling.mlp
    const paired = Array.from({ length: sampling.pairedNeurons ? depth : 0 }, (_, layer) => layer + 1)
    const histograms: Histograms[] = []
    const count = (z: Data, layer: number): void =>
      addBatch((histograms[layer] ??= histogramsFor(z, width)), z)
    const layers = await sampleValues(await backendFor(backend, context), {
      ...sampling,
      pairs: { preCovariance: paired, covariance: paired },
      onRows: withHistograms ? count : undefined,
      onProgress: (fraction) => context.progress({ fraction, label: 'Sampling the network' }),
    })
    return { layers, histograms }
  },
})
