/** Reading the values that a pipeline's blocks publish. */
import { z } from 'zod'
import { roundChoiceSchema } from '../contest/suite'
import { pipelineSchema } from '../pipeline/file'
import type { PublishedValue } from '../pipeline/values'
import type { Started } from './job'
import { nameSchema, queueField, returning } from './method'
import { runRequestSchema, subjectSchema } from './runs'

/** What a dump can hold beside published values and its `prediction`. */
export const DUMP_EXTRAS = {
  truth: 'The true means.',
  newError: "Truth less prediction, without what the layer inherits: a corrector's target.",
  weights: "Each layer's matrix, as [in][out].",
}

/** A name such as `chain.skew`, or a formula with a name of its own: `chain.crowding=rs(correlation^2)`. */
const valueSchema = z.string().trim().min(1).max(700)

const dumpRequestSchema = runRequestSchema.omit({ repeats: true }).extend({
  /** Any of `DUMP_EXTRAS` too. */
  values: z.array(valueSchema).max(500),
  /** The .npz to write. */
  output: z.string().max(4096),
})
export type DumpRequest = z.output<typeof dumpRequestSchema>

export interface Dump {
  path: string
  bytes: number
  /** Axes are MLP, layer, then the value's own. What a layer or an MLP lacks is NaN. */
  arrays: { name: string; shape: number[] }[]
  failed: { name: string; error: string }[]
}

/** The shared values that a sample gives for each neuron, whatever the estimate publishes. */
export const SAMPLED_VALUES = [
  'preMean',
  'preVariance',
  'skew',
  'kurtosis',
  'gate',
  'mean',
  'variance',
] as const

/** Of a covariance, Inspect shows the pairs among this many first neurons. */
export const PAIRED_NEURONS = 40

export interface InspectedLayer {
  /** The block's own. Null for a sampled value, and where the layer lacks it. */
  own: number[] | null
  /** The same entries of a sample, with their noise as a root mean square. Null unless the value is a shared one. */
  sampled: { entries: number[]; noise: number } | null
  /** The value for each neuron, summed over any other axes. Null unless its last axis runs over the neurons. */
  byNeuron: number[] | null
  newError: number[]
  /** The sample's, before the ReLU. */
  preMean: number[]
  preVariance: number[]
}

export interface InspectedValue {
  name: string
  /** What `own` and `sampled` hold: the value itself, the covariances of some pairs, or its sums. */
  entries: 'whole' | 'pairs' | 'sums'
  /** The block whose new errors these are. Null for the output. */
  block: string | null
  samples: number
  layers: InspectedLayer[]
}

const inspectRequestSchema = z.object({
  subject: subjectSchema,
  mlp: z.int().min(0),
  value: valueSchema,
  /** `value` is one of `SAMPLED_VALUES`, and comes from the sample alone. */
  isSampled: z.boolean().default(false),
  /** With a sampled value, whose errors to give. */
  block: nameSchema.optional(),
})
export type InspectRequest = z.output<typeof inspectRequestSchema>

export const valueMethods = {
  /** In the order in which they are made. Nothing is run. */
  listValues: returning<PublishedValue[]>()(
    z.object({ pipeline: pipelineSchema, round: roundChoiceSchema.default({}) }),
  ),
  startDump: returning<Started<'dump', Dump>>()(dumpRequestSchema.extend(queueField)),
  /** One MLP's, on its first draw. The first call for an MLP takes some seconds. */
  inspectValue: returning<InspectedValue>()(inspectRequestSchema),
}
