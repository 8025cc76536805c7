/** Where an estimate's error is made. These are diagnoses: they see the truth, so none can be part of a pipeline. */
import { z } from 'zod'
import type { Interval } from '../contest/score-types'
import { pipelineSchema } from '../pipeline/file'
import type { Started } from './job'
import { nameSchema, queueField, returning } from './method'
import { sampleCountSchema } from './network'
import { runRequestSchema } from './runs'

/** One layer's part in the last layer's error. The truth's noise is taken out, and a part may be negative. */
export interface LayerShare {
  /** The layers' sum to the last layer's MSE. */
  mse: number
  /** The layers' sum to 1. Null where the truth cannot resolve the error. */
  share: number | null
  /** 95%, over the MLPs. It takes two. */
  interval: Interval | null
}

/** This pipeline's part less the other's, as a share of the other's whole error. */
export interface Change {
  change: number
  interval: Interval | null
}

/** All that a layer hands on as a Gaussian, and then what a neuron's mean follows from. Each block takes those that it has. */
export const USUAL_SWAPS = ['mean+covariance', 'preVariance', 'skew', 'kurtosis']

export interface SwapCell {
  /** Such as `chain.skew`, or `chain.mean+covariance`. */
  value: string
  /** From 1. Null for every layer at once. */
  layer: number | null
  /** The last layer's MSE with the swap, over that without. Null where the swapped pipeline fails. */
  ratio: number | null
  interval: Interval | null
  /** What was taken out for the sample's noise, over the MSE without the swap. */
  noise: number
  /** False where that noise leaves the ratio unknown. */
  isResolved: boolean
}

export interface Swaps {
  /** For each MLP. */
  samples: number
  mlpCount: number
  cells: SwapCell[]
}

export interface Explanation {
  /** The pipeline's name, with the block's if one was chosen. */
  name: string
  /** Of the whole pipeline, as `check` gives it. */
  fingerprint: string
  request: Omit<ExplainRequest, 'pipeline' | 'against'>
  /** Without any that failed. */
  mlpCount: number
  /** The last layer's, with the noise floor taken out. */
  mse: number
  noiseFloor: number
  /** Null for a layer with no real means. The next layer that has them takes its share. */
  layers: (LayerShare | null)[]
  /** The shortest run of layers that makes half the error. */
  half: { from: number; to: number; share: number; interval: Interval | null } | null
  against: { name: string; whole: Change; layers: (Change | null)[] } | null
  /** Null unless they were asked for. While the job runs, they are of the MLPs so far. */
  swaps: Swaps | null
  /** What it cannot know, and what would help. */
  notes: string[]
}

const explainRequestSchema = runRequestSchema.extend({
  /** Explains this block's own estimate, and not the output. */
  block: nameSchema.optional(),
  /** Another pipeline, from which each layer's change is measured. */
  against: pipelineSchema.optional(),
  /** Values to swap, one at a time, or together if joined by `+`. An empty list takes the usual ones. */
  swap: z.array(nameSchema).max(32).optional(),
  /** Where to swap, as in "2-4, 8, last". By default every layer, or a few where a run is slow. */
  layers: nameSchema.optional(),
  /** For each MLP's swaps. */
  samples: sampleCountSchema.optional(),
})
export type ExplainRequest = z.output<typeof explainRequestSchema>

export const explanationMethods = {
  startExplain: returning<Started<'explain', Explanation>>()(explainRequestSchema.extend(queueField)),
}
