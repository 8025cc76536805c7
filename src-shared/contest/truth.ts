import { z } from 'zod'

/** The last layer is kept as this many independent means, so that a score's interval can include their spread. */
export const truthGroupCount = 8

export const samplingMethods = ['int8', 'float16', 'float32'] as const
export type TruthMethod = (typeof samplingMethods)[number]

export const truthLimits = {
  fewestSamples: truthGroupCount,
  mostSamples: 1e12,
  lowestNoiseFloor: 1e-13,
} as const

const samplesError = `the sample count must be a whole number from ${truthLimits.fewestSamples} to ${truthLimits.mostSamples}`
const floorError = `the noise floor must be a number of at least ${truthLimits.lowestNoiseFloor}`

/** How precise a ground truth must be. With neither `samples` nor `noiseFloor`, the round's default applies. */
export const truthRequestSchema = z
  .object({
    /** `official` samples exactly as `whest run` does. */
    kind: z.enum(['fast', 'official']).default('fast'),
    /** As precise as this many plain samples. */
    samples: z
      .int({ error: samplesError })
      .min(truthLimits.fewestSamples, samplesError)
      .max(truthLimits.mostSamples, samplesError)
      .optional(),
    noiseFloor: z.number({ error: floorError }).min(truthLimits.lowestNoiseFloor, floorError).optional(),
    /** How fast truth is sampled. Left out, a short pilot chooses. */
    method: z.enum(samplingMethods).optional(),
  })
  .refine(
    ({ samples, noiseFloor }) => samples === undefined || noiseFloor === undefined,
    'give a sample count or a noise floor, not both',
  )
  .refine(
    ({ kind, noiseFloor }) => kind === 'fast' || noiseFloor === undefined,
    'official truth takes a sample count, not a noise floor',
  )
export type TruthRequest = z.infer<typeof truthRequestSchema>

export interface Truth {
  /** Mean activations, `[depth][width]` in one array. */
  means: Float64Array
  /** For each layer, the MSE that a perfect prediction is expected to show against `means`. */
  noiseFloors: number[]
  /** Independent, equally precise estimates of the last layer. The even and the odd ones make two halves. */
  groups: Float64Array[]
  /** The variance of a last-layer neuron, averaged over the neurons: the harness's `avg_variance`. */
  finalVariance: number
  /** The same for every layer, to within a few per cent. */
  variances: number[]
  /** How many plain samples would be as precise. */
  samples: number
  /** Whether it was already stored or shipped. */
  reused: boolean
}
