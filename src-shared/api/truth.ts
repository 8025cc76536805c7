/** Baking ground truth, what is at hand, and the cluster that may do the work. */
import { z } from 'zod'
import { suiteSchema, type MlpChoice, type Suite } from '../contest/suite'
import { truthRequestSchema, type TruthMethod, type TruthRequest } from '../contest/truth'
import type { Started } from './job'
import { noInput, queueField, returning } from './method'
import { backendChoiceSchema } from './runs'
import type { Deletion } from './workspace'

const bakeTargetSchema = z.object({
  suite: suiteSchema,
  truth: truthRequestSchema.prefault({}),
  backend: backendChoiceSchema.default('auto'),
  ...queueField,
})

const bakeRequestSchema = bakeTargetSchema.extend({
  /** A new or empty folder, to write the MLPs and their truth into as a dataset that `whest` reads. */
  output: z.string().trim().min(1, 'give a folder').max(4096).optional(),
  /** Only runs the pilot, and gives its estimate. */
  dryRun: z.boolean().default(false),
  /** Also gives each MLP's means. */
  withValues: z.boolean().default(false),
})
export type BakeRequest = z.output<typeof bakeRequestSchema>

export interface BakeEstimate {
  /** The MLPs whose truth is not at hand. */
  mlps: number
  seconds: number
  cores: number
  /** What the pilot chose, or null where there is nothing to bake. */
  method: TruthMethod | null
}

export interface TruthSummary {
  name: string
  /** Of the last layer. */
  noiseFloor: number
  /** How many plain samples would be as precise. */
  samples: number
}

export interface BakedMlp extends TruthSummary {
  /** Of a last-layer neuron, averaged over the neurons. */
  finalVariance: number
  /** Whether it was at hand already. */
  reused: boolean
  /** Whether its dataset has more precise truth. */
  isOutdone: boolean
  values?: {
    /** As [layer][neuron]. */
    means: number[][]
    noiseFloors: number[]
    /** Two independent estimates of the last layer. */
    finalHalves: number[][]
  }
}

export interface Bake {
  /** Of a dry run alone. */
  estimate: BakeEstimate | null
  mlps: BakedMlp[]
  /** The folder that was written. */
  dataset: string | null
}

/** Give its suite and truth to `startBake` to resume it. */
export interface UnfinishedBake {
  id: string
  suite: Suite
  truth: TruthRequest
  mlpsLeft: number
}

export interface TruthEntry extends TruthSummary {
  key: string
  /** Whether it came with Whetstone, and so cannot be deleted. */
  shipped: boolean
  /** On disk. */
  bytes: number
}

/** A suite that has truth at hand. An MLP that is in two suites is an entry of both. */
export interface TruthSuite {
  id: string
  title: string
  width: number
  depth: number
  /** What to score on, and with, to use it. Null for MLPs whose suite was not recorded, or has changed. */
  mlps: MlpChoice | null
  truth: TruthRequest
  entries: TruthEntry[]
}

export const clusterWorkerSchema = z.object({
  name: z.string().max(300),
  cores: z.int().min(1).max(4096),
  /** Cores at work now. */
  busy: z.int().nonnegative(),
  tasksDone: z.int().nonnegative(),
  /** Forward passes of ground truth, over the last 20 seconds. */
  forwardsPerSecond: z.number().nonnegative(),
})
export type ClusterWorker = z.output<typeof clusterWorkerSchema>

export interface ClusterStatus {
  /** Without its password. */
  address: string
  workers: ClusterWorker[]
}

export const truthMethods = {
  /** Runs a pilot of a second or two, and stores nothing. */
  estimateBake: returning<BakeEstimate>()(bakeTargetSchema),
  /** Its result grows as each MLP ends. A stopped bake keeps its pieces, and the same request resumes it. */
  startBake: returning<Started<'bake', Bake>>()(bakeRequestSchema),
  /** Newest first, those under way included. */
  listUnfinishedBakes: returning<UnfinishedBake[]>()(noInput),
  /** Gives up its target. What it has baked stays. */
  forgetBake: returning<null>()(z.object({ id: z.string().max(100) })),
  listTruths: returning<TruthSuite[]>()(noInput),
  deleteTruths: returning<Deletion>()(z.object({ keys: z.array(z.string().max(300)).max(100_000) })),
  clusterStatus: returning<ClusterStatus>()(z.object(queueField).required()),
}
