/** Studies score many variants of one pipeline, and are stored: sweeps, scaling studies and ablations. */
import { z } from 'zod'
import type { VariantPairing } from '../contest/family'
import type { PowerLaw } from '../contest/power-law'
import type { Headline, Notice } from '../contest/score-types'
import type { Change } from '../pipeline/changes'
import type { Started } from './job'
import { idSchema, nameSchema, noInput, parameterRefSchema, pathOf, queueField, returning } from './method'
import { runRequestSchema, type RunRequest } from './runs'
import type { Deletion } from './workspace'

export const MOST_POINTS = 2_000

interface Study<Request extends RunRequest> {
  /** Set once it is stored. Studies of all kinds are numbered together. */
  id: number | null
  createdAt: string
  roundLabel: string
  /** Its pipeline has `code` for any own block whose files have changed since. */
  request: Request
  notices: Notice[]
}

const sweepValueSchema = z.union([z.number(), z.string().max(200), z.boolean()])
export type SweepValue = z.output<typeof sweepValueSchema>

const axisSchema = parameterRefSchema.extend({
  values: z.array(sweepValueSchema).min(1).max(MOST_POINTS),
})

export const sweepRequestSchema = runRequestSchema.extend({
  /** Every combination is scored. `parseValues` in values.ts reads a typed list or range. */
  axes: z.array(axisSchema).min(1).max(6),
})
export type SweepRequest = z.output<typeof sweepRequestSchema>

export interface SweepPoint {
  /** One for each axis. */
  values: SweepValue[]
  /** Null where these values make the pipeline invalid, which `problem` explains. */
  score: Headline | null
  problem: string | null
  /** Against `baseline`. All the points' intervals hold together. */
  pairing?: VariantPairing
}

/** Its pipeline's `fittedOn` has gained the sweep's MLPs, for whoever takes the best point. Its notices are that point's. */
export interface Sweep extends Study<SweepRequest> {
  /** The pipeline as it stands. Absent where that is invalid, and in sweeps of the first release. */
  baseline?: Headline
  /** Those scored so far. The last axis varies fastest. */
  points: SweepPoint[]
  /** An index into `points`. Null if every point is invalid or fails on some MLP. */
  best: number | null
  bestRunId: number | null
}

export const dimensions = ['width', 'depth'] as const
export type Dimension = (typeof dimensions)[number]

const sizes = z.array(z.int().positive()).min(1).max(MOST_POINTS).optional()

export const scalingRequestSchema = runRequestSchema.extend({
  /** One or both. The other stays as the suite's round has it. */
  width: sizes,
  depth: sizes,
  /** Each combination of their values gives a curve of its own. */
  axes: z.array(axisSchema).max(4).default([]),
})
export type ScalingRequest = z.output<typeof scalingRequestSchema>

export interface ScalingPoint extends Omit<SweepPoint, 'pairing'> {
  width: number
  depth: number
  flopBudget: number
  /** Both are null with `score`. */
  flops: number | null
  /** The expected MSE of plain sampling with as many FLOPs. */
  samplingMse: number | null
}

export const scaledMeasures = ['mse', 'score', 'flops', 'sampling'] as const
export type ScaledMeasure = (typeof scaledMeasures)[number]

/** Points that differ in one dimension alone. */
export interface ScalingCurve {
  over: Dimension
  /** What they share, as `depth=8, chain.rank=2`. Empty where there is one curve. */
  name: string
  /** Indices into `points`, by size. */
  points: number[]
  /** Those that the laws pass over: they are invalid, fail, or are below what the truth resolves. */
  leftOut: number[]
  /** Null with fewer than two points. */
  laws: Record<ScaledMeasure, PowerLaw> | null
}

export interface Scaling extends Study<ScalingRequest> {
  points: ScalingPoint[]
  curves: ScalingCurve[]
}

export const ablationRequestSchema = runRequestSchema.extend({
  /** Only these blocks are changed. Fewer changes have narrower intervals. */
  only: z.array(nameSchema).min(1).max(500).optional(),
})
export type AblationRequest = z.output<typeof ablationRequestSchema>

/** The ratios are the changed pipeline's figures over the whole's. */
export interface AblatedChange extends VariantPairing {
  change: Change
  score: Headline
  mseRatio: number | null
  /** Why it is scored as zeros on some MLP. */
  failure: string | null
}

/** Its notices are the whole's. */
export interface Ablation extends Study<AblationRequest> {
  whole: Headline
  /** Which MLPs the figures are on, in words. */
  basis: string
  /** From the lowest ratio up. All the intervals hold together. */
  changes: AblatedChange[]
  /** Changes that leave no valid pipeline. */
  impossible: { change: Change; problem: string }[]
}

export interface Studies {
  sweep: Sweep
  scaling: Scaling
  ablation: Ablation
}
export type StudyKind = keyof Studies

/** Each list is newest first. */
export const studyMethods = {
  startSweep: returning<Started<'sweep', Sweep>>()(sweepRequestSchema.extend(queueField)),
  listSweeps: returning<Sweep[]>()(noInput),
  /** Scores a pipeline at several shapes, with the budget in proportion to width² × depth, and fits power laws. */
  startScale: returning<Started<'scaling', Scaling>>()(scalingRequestSchema.extend(queueField)),
  listScalings: returning<Scaling[]>()(noInput),
  /** Bypasses each block and flips each switch, one at a time. */
  startAblate: returning<Started<'ablation', Ablation>>()(ablationRequestSchema.extend(queueField)),
  listAblations: returning<Ablation[]>()(noInput),
  deleteStudy: returning<Deletion>()(z.object({ id: idSchema })),
}

/** What a study varies, for a title. */
export function variedBy(request: Partial<Pick<ScalingRequest, Dimension | 'axes'>>): string[] {
  return [...dimensions.filter((name) => request[name]), ...(request.axes ?? []).map(pathOf)]
}
