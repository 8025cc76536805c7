/** What the command line and scripts may do, since they already run as the user. No page may call these. */
import { z } from 'zod'
import { storedArraySchema, type ArrayValues, type StoredArray } from '../array/stored'
import { mlpChoiceSchema, roundChoiceSchema, type RoundChoice } from '../contest/suite'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
import type { Problem } from '../pipeline/validate'
import { exportRequestSchema, type ExportReport } from './interop'
import type { Started } from './job'
import { nameSchema, noInput, parameterRefSchema, queueField, returning } from './method'
import { runRequestSchema } from './runs'
import type { ClusterWorker } from './truth'

export interface Predictions {
  backend: string
  /** Why the harness would use zeros instead. */
  overLimit: string | null
  mlps: {
    name: string
    seed: string
    flops: number
    error: string | null
    /** As [layer][neuron]. */
    means: number[][] | null
  }[]
}

const pathSchema = z.string().max(4096)

const pipelineChoiceSchema = z.object({
  /** A preset's name, a file's path, `run:ID`, or a pipeline. */
  source: z.union([pathSchema, pipelineSchema]),
  /** As `["points.rows=1000"]` or `{ "points.rows": 1000 }`. */
  set: z
    .union([
      z.array(z.string()),
      z.record(z.string(), z.union([z.number(), z.boolean(), z.string(), storedArraySchema])),
    ])
    .default([]),
  /** An .npz or .safetensors file, each of whose arrays goes to the parameter of its name. */
  arrays: pathSchema.optional(),
  /** False takes a run's pipeline, with a warning, even if it no longer computes what that run did. */
  exact: z.boolean().default(true),
  /** What the user asked for, over the pipeline's own round. */
  round: roundChoiceSchema.default({}),
  /** What it is to be scored on. A dataset or a file of weights sets the shape. */
  mlps: mlpChoiceSchema.optional(),
})
export type PipelineChoice = z.output<typeof pipelineChoiceSchema>

export interface ResolvedPipeline {
  pipeline: Pipeline
  /** For a suite, or for any method that takes a round. */
  round: RoundChoice
  warnings: string[]
  /** What the validator finds with nothing traced. */
  problems: Problem[]
}

const design = z.object({ pipeline: pipelineSchema, round: roundChoiceSchema })

export const localMethods = {
  resolvePipeline: returning<ResolvedPipeline>()(pipelineChoiceSchema),
  /** Writes its file, and the .npz beside it if it has arrays. */
  savePipeline: returning<{ path: string; arrays: string | null }>()(
    z.object({ pipeline: pipelineSchema, path: pathSchema }),
  ),
  /** Its file's text alone, which finds its arrays in this store. */
  printPipeline: returning<string>()(z.object({ pipeline: pipelineSchema })),
  /** Keeps values in the store, and gives what to set a parameter to. */
  keepArray: returning<StoredArray>()(
    storedArraySchema.omit({ sha256: true }).extend({
      values: z.custom<Float32Array>((values) => values instanceof Float32Array, 'must be a Float32Array'),
    }),
  ),
  /** What an array parameter holds, even if that is its start. */
  readArray: returning<ArrayValues>()(design.extend(parameterRefSchema.shape)),
  /** Writes all that `listArrays` lists to an .npz, with `block.parameter` for keys. */
  saveArrays: returning<null>()(design.extend({ path: pathSchema })),
  /** Checks a design, tries it on an MLP, writes it and verifies it. It refuses to write one that fails. */
  startExport: returning<Started<'export', ExportReport>>()(exportRequestSchema),
  /** Lets the folder's blocks run as the user. */
  trustFolder: returning<null>()(z.object({ folder: pathSchema })),
  /** As `newBlock`, into any folder: by default the one in Whetstone's own. */
  writeBlock: returning<{ path: string; folder: string; trusted: boolean }>()(
    z.object({ name: nameSchema, folder: pathSchema.optional() }),
  ),
  /** A pipeline's means, with no truth and nothing stored. */
  startPredict: returning<Started<'predict', Predictions>>()(
    runRequestSchema.pick({ pipeline: true, suite: true, backend: true }),
  ),
  /** Lends this machine's cores to a cluster, until `endWork`. */
  startWork: returning<Started<'work', ClusterWorker>>()(z.object(queueField).required()),
  endWork: returning<null>()(noInput),
}
