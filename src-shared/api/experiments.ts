/** Questions that take several scores to answer: compare, the studies, fit, and run until decided. */
import { z } from 'zod'
import { timeChoices, type Basis } from '../contest/basis'
import type { Compared } from '../contest/comparison'
import type { Pairing } from '../contest/pairing'
import type { Headline, Interval } from '../contest/score-types'
import { mlpChoiceSchema, suiteLimits } from '../contest/suite'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
import type { Started } from './job'
import { idSchema, parameterRefSchema, queueField, returning, type ParameterRef } from './method'
import { conditionsSchema, runRequestSchema, type Run, type RunSummary } from './runs'
import { MOST_POINTS, studyMethods } from './studies'

export const experimentLimits = {
  comparedRuns: 6,
  chartedRuns: 300,
  sweepPoints: MOST_POINTS,
  fittedParameters: 200,
}

/** One file, from the baseline to another run. */
export interface SourceChange {
  runId: number
  file: string
  /** The hunks of a unified diff. Null where the file is no text, or too much of it changed. */
  patch: string | null
}

export interface Comparison extends Compared<Run> {
  /** The first is the baseline. */
  runIds: number[]
  /** Each setting, with its value in each run (null where a run lacks it). */
  settings: { label: string; values: (string | null)[]; differs: boolean }[]
  sourceChanges: SourceChange[]
}

/** A pairing without its figures for each MLP. */
export type BriefPairing = Omit<Pairing, 'mlps'>

/** Many runs on one basis, for a chart that sets them side by side. Those that cannot be put on it are left out. */
export interface Standings {
  basis: Basis
  /** With their figures on the basis. `toParent` is null unless the parent is among them. */
  runs: (RunSummary & { toParent: BriefPairing | null })[]
  others: RunSummary[]
}

const freshRequestSchema = z.object({
  /** Stored runs, and pipelines to set beside them. The first run gives the round and the other conditions. */
  contenders: z
    .array(z.union([idSchema, pipelineSchema]))
    .max(experimentLimits.comparedRuns)
    .refine((all) => all.some((each) => typeof each === 'number'), 'must hold a run'),
  /** By default, as many as the first run has, or 5 if that is more. There are never fewer than 3. */
  count: z.int().min(1).max(suiteLimits.mlps).optional(),
})
export type FreshRequest = z.output<typeof freshRequestSchema>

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

/** A pipeline before and after its numbers were chosen, on fresh MLPs. */
export interface Judgement {
  beforeRunId: number
  afterRunId: number
  before: Headline
  after: Headline
  pairing: Pairing
}

export interface Fit {
  /** The best so far, with its training MLPs in `fittedOn`. */
  pipeline: Pipeline
  values: (ParameterRef & { before: number; after: number })[]
  /** The training score at the start and after each step. */
  history: number[]
  /** Both pipelines on the fresh MLPs, once the fit has ended. */
  report: Judgement | null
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
    noiseFloor: number | null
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
  ...studyMethods,
  compare: returning<Comparison>()(
    z.object({
      runIds: z.array(idSchema).min(2).max(experimentLimits.comparedRuns),
      time: z.enum(timeChoices).default('recorded'),
    }),
  ),
  /**
   * The basis is that of the first run, and of each other of `runIds` that shares MLPs with those before it.
   * `otherIds` have no say in it.
   */
  standings: returning<Standings>()(
    z.object({
      runIds: z.array(idSchema).min(1).max(experimentLimits.chartedRuns),
      otherIds: z.array(idSchema).max(experimentLimits.chartedRuns).default([]),
    }),
  ),
  /** Scores the contenders on MLPs that chose none of their numbers, and gives the new runs in the same order. */
  startFreshRuns: returning<Started<'fresh', { runIds: number[] }>>()(freshRequestSchema.extend(queueField)),
  /** For the visible rows of a table. Null for a run that shares no MLP or round with the baseline. */
  ratiosToBaseline: returning<(BriefPairing | null)[]>()(
    z.object({ baselineId: idSchema, runIds: z.array(idSchema).max(500) }),
  ),
  startFit: returning<Started<'fit', Fit>>()(fitRequestSchema.extend(queueField)),
  startDecide: returning<Started<'decide', Decision>>()(decideRequestSchema.extend(queueField)),
}
