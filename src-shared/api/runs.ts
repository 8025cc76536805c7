/** Scoring a pipeline, and the notebook that keeps the results. */
import { z } from 'zod'
import type { BestScale } from '../contest/error-split'
import type { Round } from '../contest/rounds'
import type { Headline, Score } from '../contest/score-types'
import { suiteLimits, suiteSchema } from '../contest/suite'
import { truthRequestSchema } from '../contest/truth'
import type { Bill } from '../meter/bill'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
import type { Started } from './job'
import { idSchema, nameSchema, noteSchema, queueField, returning } from './method'
import type { Deletion } from './workspace'

export const backendChoiceSchema = z.enum(['auto', 'cpu', 'gpu', 'reference'])
export type BackendChoice = z.output<typeof backendChoiceSchema>

/** How to score, whatever the pipeline. */
export const conditionsSchema = z.object({
  suite: suiteSchema,
  truth: truthRequestSchema.prefault({}),
  /** Draw seeds to average a random estimator over. */
  repeats: z.int().min(1).max(suiteLimits.repeats).default(1),
  /** Draw 0 uses each MLP's true seed. Start later for draws that no earlier run has seen. */
  firstDraw: z
    .int()
    .min(0)
    .max(2 ** 31)
    .default(0),
  backend: backendChoiceSchema.default('auto'),
})
export type Conditions = z.output<typeof conditionsSchema>

export const runRequestSchema = conditionsSchema.extend({ pipeline: pipelineSchema })
export type RunRequest = z.output<typeof runRequestSchema>

export const notebookSchema = z.object({
  name: nameSchema,
  /** The run that this one was derived from. */
  parentId: idSchema.nullable(),
  hypothesis: noteSchema,
  note: noteSchema,
  mark: z.enum(['kept', 'killed']).nullable(),
})
export type Notebook = z.output<typeof notebookSchema>

/** A row of the run table. */
export interface RunSummary extends Headline, Notebook {
  id: number
  /** ISO 8601, UTC. */
  createdAt: string
  /** A pipeline run here, an imported report, or a Python estimator alone. */
  source: 'pipeline' | 'report' | 'python'
  /** Such as "phase1" or "64×8, phase2 rules". Only runs with equal labels can be ranked together. */
  roundLabel: string
  suiteLabel: string
  mlpCount: number
  repeats: number
  /** The back end that made it, never "auto". */
  backend: string
  fingerprint: string | null
  /** Whether some of these MLPs are ones that the pipeline was fitted on. */
  fitted: boolean
  /** log10 of the official MSE at up to 16 evenly spaced layers. */
  sparkline: number[]
}

export interface Run extends RunSummary {
  round: Round
  /** Everything needed to repeat it. Null for a report, and for a Python estimator in the first release, as is `bill`. */
  request: RunRequest | null
  bill: Bill | null
  score: Score
  /** Our own wall time, which never enters a score. */
  seconds: number
}

export interface RunPipeline {
  /** With its round, and with `code` for each own block whose files have changed since. */
  pipeline: Pipeline
  /** Why it no longer computes what the run did, if so. */
  doubt: string | null
}

export interface RunProgress {
  /** Over the MLPs finished so far. */
  score: Score
  /** Set once the run is stored. */
  runId: number | null
}

export type Rescored =
  | { state: 'scored'; score: Score; fingerprint: string }
  /** It would take more than a moment: the edit lies before costly work, or the truth is not made yet. */
  | { state: 'needs-run' }
  /** A later call took its place. */
  | { state: 'superseded' }

/** One MLP's neurons, as [layer][neuron]. A layer that the block does not estimate is null. */
export interface NeuronErrors {
  truth: number[][]
  /** Prediction less truth, averaged over `draws`. */
  errors: (number[] | null)[]
  /** Null for an estimate that draws nothing. */
  draws: number | null
  /** For each layer. Null unless the errors show a bias that a scale would remove, which one draw never does. */
  scales: (BestScale | null)[]
}

/** One block's own estimate, as [MLP][layer] corrected MSE. A layer that it does not estimate is null. */
export interface BlockErrors {
  block: string
  layerMse: (number | null)[][]
}

/** A stored run, or a pipeline as it stands in the editor. */
export const subjectSchema = z.union([z.object({ runId: idSchema }), z.object({ request: runRequestSchema })])
export type Subject = z.output<typeof subjectSchema>

export const runMethods = {
  startRun: returning<Started<'run', RunProgress>>()(
    runRequestSchema.extend({
      ...notebookSchema.partial().shape,
      ...queueField,
      /** A draft. The run becomes its latest, and by default a child of the one before. */
      owner: nameSchema.optional(),
    }),
  ),
  /** Runs each rung of the write-up's ladder as a child of the one that it grew from, kept or killed. */
  startLadder: returning<Started<'ladder', { runIds: number[] }>>()(conditionsSchema.extend(queueField)),
  /** Scores an edit from cached values, storing nothing. Call it on every change. */
  rescore: returning<Rescored>()(runRequestSchema),
  /** These two answer at once after a run. They compute again what has left the cache. */
  neuronErrors: returning<NeuronErrors>()(
    z.object({ subject: subjectSchema, mlp: z.int().min(0), block: nameSchema.optional() }),
  ),
  blockErrors: returning<BlockErrors>()(z.object({ subject: subjectSchema, block: nameSchema })),

  /** Newest first. */
  listRuns: returning<RunSummary[]>()(z.object({ limit: z.int().positive().optional() })),
  getRun: returning<Run>()(z.object({ id: idSchema })),
  pipelineOfRun: returning<RunPipeline>()(z.object({ id: idSchema })),
  annotateRun: returning<RunSummary>()(notebookSchema.partial().extend({ id: idSchema })),
  /** Their children pass to their parents. */
  deleteRuns: returning<Deletion>()(z.object({ ids: z.array(idSchema).min(1).max(100_000) })),
}
