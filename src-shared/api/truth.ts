/** Baking ground truth, what is at hand, and the cluster that may do the work. */
import { z } from 'zod'
import { suiteSchema } from '../contest/suite'
import { truthRequestSchema, type TruthMethod } from '../contest/truth'
import type { Started } from './job'
import { noInput, queueField, returning } from './method'
import { backendChoiceSchema } from './runs'
import type { Deletion } from './workspace'

export const bakeRequestSchema = z.object({
  suite: suiteSchema,
  truth: truthRequestSchema.prefault({}),
  backend: backendChoiceSchema.default('auto'),
  ...queueField,
})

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

export interface TruthEntry extends TruthSummary {
  key: string
  width: number
  depth: number
  kind: 'fast' | 'official'
  /** Whether it came with Whetstone, and so cannot be deleted. */
  shipped: boolean
  /** On disk. */
  bytes: number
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
  estimateBake: returning<BakeEstimate>()(bakeRequestSchema),
  /** Its result grows as each MLP ends. A stopped bake keeps its pieces, and the same request resumes it. */
  startBake: returning<Started<'bake', { mlps: TruthSummary[] }>>()(bakeRequestSchema),
  listTruths: returning<TruthEntry[]>()(noInput),
  deleteTruths: returning<Deletion>()(z.object({ keys: z.array(z.string().max(300)).max(100_000) })),
  clusterStatus: returning<ClusterStatus>()(z.object(queueField).required()),
}
