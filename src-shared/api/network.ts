/** Looking inside one MLP. These are diagnoses: they see sampled moments, so none can be part of a pipeline. */
import { z } from 'zod'
import { pipelineSchema } from '../pipeline/file'
import type { Started } from './job'
import { nameSchema, returning } from './method'
import { conditionsSchema } from './runs'

const samplesError = 'the samples must be a whole number from 256 to 4,194,304'
export const sampleCountSchema = z
  .int(samplesError)
  .min(256, samplesError)
  .max(2 ** 22, samplesError)

/** A neuron that fires on less than this share of inputs is dead. One that is off as rarely is always on. */
export const RARE_SHARE = 0.001

export interface LayerSurvey {
  /** Of the pre-activations, as the root mean square over neurons. A Gaussian has neither. */
  skewness: number
  excessKurtosis: number
  dead: number
  alwaysOn: number
  kink: number
  /** The variance of an activation, averaged over the neurons. */
  variance: number
  /** The part of `variance` that goes when every input is given the mean radius. */
  radialVariance: number
}

/** A block of the user's pipeline, or the starter kit's where the pipeline has none that serves. */
export interface Chain {
  name: string
  isOwn: boolean
}

export interface NetworkSurvey {
  /** For `neuronSurvey`. */
  key: string
  mlpName: string
  width: number
  samples: number
  layers: LayerSurvey[]
  /** Whose Gaussians `neuronSurvey` gives. */
  assumedBy: Chain
}

export interface NeuronSurvey {
  /** Of the pre-activation. Bin i starts at (firstBin + i) × binWidth, so none straddles zero. */
  histogram: { firstBin: number; binWidth: number; shares: number[] }
  mean: number
  deviation: number
  skewness: number
  excessKurtosis: number
  /** The share of inputs on which it is on. */
  firing: number
  meanAfter: number
  /** The standard error of `meanAfter`. */
  meanAfterError: number
  assumed: Pick<NeuronSurvey, 'mean' | 'deviation' | 'firing' | 'meanAfter'>
}

const surveyRequestSchema = conditionsSchema.pick({ suite: true, backend: true }).extend({
  /** Its place in the suite. */
  mlp: z.int().min(0),
  /** It may be unfinished. */
  pipeline: pipelineSchema,
  samples: sampleCountSchema.default(32_768),
})
export type SurveyRequest = z.output<typeof surveyRequestSchema>

export const networkMethods = {
  /** What an earlier survey worked out is reused. */
  startSurvey: returning<Started<'survey', NetworkSurvey>>()(surveyRequestSchema),
  /** Both count from 0. */
  neuronSurvey: returning<NeuronSurvey>()(
    z.object({ key: nameSchema, layer: z.int().min(0), neuron: z.int().min(0) }),
  ),
}
