/** Questions that take several scores to answer: compare, sweep, fit, and run until decided. */
import { z } from 'zod'
import type { KillTest } from '../contest/kill-tests'
import type { Pairing } from '../contest/pairing'
import type { Headline, Interval, Notice } from '../contest/score-types'
import { mlpChoiceSchema } from '../contest/suite'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
import type { Started } from './job'
import { idSchema, noInput, parameterRefSchema, queueField, returning, type ParameterRef } from './method'
import { conditionsSchema, runRequestSchema } from './runs'
import type { Deletion } from './workspace'

export const experimentLimits = { comparedRuns: 6, sweepPoints: 2_000, fittedParameters: 200 }

export interface Comparison {
  /** The first is the baseline. */
  runIds: number[]
  /** The pairing of the best challenger, as one sentence. */
  verdict: string
  /** Each other run against the baseline. */
  pairings: (Pairing & { runId: number })[]
  /** Each setting, with its value in each run (null where a run lacks it). */
  settings: { label: string; values: (string | null)[]; differs: boolean }[]
  killTests: KillTest[]
}

const sweepValueSchema = z.union([z.number(), z.string().max(200), z.boolean()])
export type SweepValue = z.output<typeof sweepValueSchema>

export const sweepRequestSchema = runRequestSchema.extend({
  /** Every combination is scored. `parseValues` in values.ts reads a typed list or range. */
  axes: z
    .array(
      parameterRefSchema.extend({
        values: z.array(sweepValueSchema).min(1).max(experimentLimits.sweepPoints),
      }),
    )
    .min(1)
    .max(6),
})
export type SweepRequest = z.output<typeof sweepRequestSchema>

export interface SweepPoint {
  /** One for each axis. */
  values: SweepValue[]
  /** Null where these values make the pipeline invalid, which `problem` explains. */
  score: Headline | null
  problem: string | null
}

export interface Sweep {
  /** Set once it is stored, as is `bestRunId`. */
  id: number | null
  createdAt: string
  roundLabel: string
  /** Its pipeline's `fittedOn` has gained the sweep's MLPs, for whoever takes the best point. */
  request: SweepRequest
  /** Those scored so far. The last axis varies fastest. */
  points: SweepPoint[]
  /** An index into `points`. */
  best: number | null
  bestRunId: number | null
  /** The best point's. */
  notices: Notice[]
}

/** `suite` holds the training MLPs. */
export const fitRequestSchema = runRequestSchema.extend({
  /** Numbers or whole numbers. Bounds default to the parameter's own. */
  parameters: z
    .array(parameterRefSchema.extend({ min: z.number().optional(), max: z.number().optional() }))
    .min(1)
    .max(experimentLimits.fittedParameters),
  /** Fresh MLPs to report on. By default, as many as there are to train on, and none of those. */
  test: mlpChoiceSchema.optional(),
  maxUtilization: z.number().positive().max(1).default(1),
  /** Fit to this pipeline's prediction, so that training needs no truth. */
  target: pipelineSchema.optional(),
  maxSteps: z.int().min(1).max(1_000).default(20),
})
export type FitRequest = z.output<typeof fitRequestSchema>

export interface Fit {
  /** The best so far, with its training MLPs in `fittedOn`. */
  pipeline: Pipeline
  values: (ParameterRef & { before: number; after: number })[]
  /** The training score at the start and after each step. */
  history: number[]
  /** Both pipelines on the fresh MLPs, once the fit has ended. */
  report: {
    beforeRunId: number
    afterRunId: number
    before: Headline
    after: Headline
    pairing: Pairing
  } | null
}

/** The suite is where it starts. */
export const decideRequestSchema = conditionsSchema.extend({
  baseline: pipelineSchema,
  challenger: pipelineSchema,
  seconds: z.number().positive().max(604_800).default(300),
})
export type DecideRequest = z.output<typeof decideRequestSchema>

export interface Decision {
  /** Each look at the evidence. Its interval is widened so that all looks together err less than 5% of the time. */
  looks: {
    added: 'start' | 'mlps' | 'repeats' | 'truth'
    mlpCount: number
    repeats: number
    noiseFloor: number
    seconds: number
    ratio: number | null
    interval: Interval | null
  }[]
  /** As of the latest look. */
  pairing: Pairing
  /** Baseline and challenger, once they are stored. */
  runIds: [number, number] | null
}

export const experimentMethods = {
  compare: returning<Comparison>()(
    z.object({ runIds: z.array(idSchema).min(2).max(experimentLimits.comparedRuns) }),
  ),
  /** For the visible rows of a table. Null for a run that shares no MLP or round with the baseline. */
  ratiosToBaseline: returning<(Omit<Pairing, 'mlps'> | null)[]>()(
    z.object({ baselineId: idSchema, runIds: z.array(idSchema).max(500) }),
  ),
  startSweep: returning<Started<'sweep', Sweep>>()(sweepRequestSchema.extend(queueField)),
  /** Newest first. */
  listSweeps: returning<Sweep[]>()(noInput),
  deleteSweep: returning<Deletion>()(z.object({ id: idSchema })),
  startFit: returning<Started<'fit', Fit>>()(fitRequestSchema.extend(queueField)),
  startDecide: returning<Started<'decide', Decision>>()(decideRequestSchema.extend(queueField)),
}
