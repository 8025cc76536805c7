/** Training a pipeline's numbers and arrays by their gradients. */
import { z } from 'zod'
import type { ParameterValue } from '../blocks/declaration'
import { mlpChoiceSchema, roundChoiceSchema } from '../contest/suite'
import { formatCount, formatPercent, formatScientific, formatSeconds } from '../format'
import type { Pipeline } from '../pipeline/file'
import { experimentLimits, type Judgement } from './experiments'
import type { Started } from './job'
import { nameSchema, queueField, returning, type ParameterRef } from './method'
import { runRequestSchema } from './runs'

export const LOSSES = {
  'new-errors': 'the error that each layer adds',
  layers: "every layer's error",
  last: "the last layer's error",
} as const
export type Loss = keyof typeof LOSSES

export const METHODS = {
  descent: 'descent, for arrays of any size',
  newton: "Newton's, quicker for a few hundred numbers",
} as const
export type TrainingMethod = keyof typeof METHODS
export const mostNewtonEntries = 500

/** Where `suite.mlps` is left out. The seed is not the default suite's, which stays fresh. */
export const trainingDefaults = { seed: '1000', seconds: 300 } as const

export const trainRequestSchema = runRequestSchema.extend({
  /** It takes as many of the MLPs as its time allows, and keeps one in eight of those for validation. */
  suite: z.object({ round: roundChoiceSchema, mlps: mlpChoiceSchema.optional() }),
  /**
   * A block alone stands for all of its real numbers and arrays. With none it trains every array, and a pipeline that
   * has none first gains a corrector.
   */
  parameters: z
    .array(z.object({ block: nameSchema, parameter: nameSchema.optional() }))
    .max(experimentLimits.fittedParameters)
    .default([]),
  /** Starts them from their blocks' defaults. The verdict is still against the pipeline as it was given. */
  reset: z.boolean().default(false),
  /** For everything, baking included. With MLPs of the user's choice there is no limit by default. */
  seconds: z
    .number()
    .positive()
    .max(30 * 86_400)
    .optional(),
  /** The most steps. Without `seconds`, the same request then always gives the same numbers. */
  steps: z.int().min(1).max(1e8).optional(),
  /** By default `new-errors` for a corrector in a pipeline that draws nothing, and otherwise `last`. */
  loss: z.enum(Object.keys(LOSSES) as [Loss, ...Loss[]]).optional(),
  method: z.enum(Object.keys(METHODS) as [TrainingMethod, ...TrainingMethod[]]).default('descent'),
  /** A factor on the steps that descent would take. */
  rate: z.number().positive().max(1e12).default(1),
  /** Fresh MLPs to report on. By default it chooses some that nothing has seen. */
  test: mlpChoiceSchema.optional(),
})
export type TrainRequest = z.output<typeof trainRequestSchema>

/**
 * One look at the validation MLPs. Each figure is a share of the error at the start. The truth's noise is taken out,
 * so they are rough where that is large.
 */
export interface Look {
  seconds: number
  mlps: number
  step: number
  /** The loss on the training MLPs since the last look. Null before the first step. */
  training: number | null
  validation: number
  /** The last layer's MSE on the validation MLPs. */
  lastLayer: number
}

export interface Training {
  /** The best so far, with its training and validation MLPs in `fittedOn`. */
  pipeline: Pipeline
  values: (ParameterRef & { before: ParameterValue; after: ParameterValue })[]
  loss: Loss
  mlps: { training: number; validation: number }
  /** Over those MLPs, in the last layer: the truth's noise, and the pipeline's MSE at the start without that. */
  truth: { samples: number | null; noiseFloor: number; error: number }
  steps: number
  seconds: number
  looks: Look[]
  /**
   * From Newton's method: every number and entry, best first. `left` is the share of the loss that it expects to be
   * left on the training MLPs, if only that one and those before it move.
   */
  ranking: { entry: string; left: number }[]
  /** Both pipelines on the fresh MLPs, once it has ended. */
  report: Judgement | null
}

export function describeTraining({ mlps, truth, steps, seconds, loss }: Training): string {
  const [floor, error] = [truth.noiseFloor, truth.error].map((mse) => formatScientific(mse, 2))
  return (
    `${formatCount(mlps.training, 'training MLP')} and ${mlps.validation} for validation, ` +
    `${formatCount(steps, 'step')}, ${formatSeconds(seconds)}. The loss is ${LOSSES[loss]}. ` +
    `On these MLPs the truth's noise is ${floor}, and the MSE at the start about ${error}.`
  )
}

export const RANKING = {
  title: 'The numbers that are worth most',
  columns: ['Number', 'Loss left, with those above'],
  rows: 12,
} as const

export function rankingRows({ ranking }: Training): [entry: string, left: string][] {
  const rest = ranking.slice(RANKING.rows)
  const last = rest.length > 0 ? [{ entry: `and ${rest.length} more`, left: rest.at(-1)!.left }] : []
  return [...ranking.slice(0, RANKING.rows), ...last].map(({ entry, left }) => [entry, formatPercent(left)])
}

export const trainingMethods = {
  /** The same request goes on from where it was stopped. */
  startTrain: returning<Started<'train', Training>>()(trainRequestSchema.extend(queueField)),
}
