/** What the editor needs. Nothing here runs an estimator. */
import { z } from 'zod'
import type { BlockDeclaration } from '../blocks/declaration'
import type { Charge, Round } from '../contest/rounds'
import { roundChoiceSchema } from '../contest/suite'
import type { Bill } from '../meter/bill'
import type { CostPart } from '../meter/breakdown'
import { pipelineSchema } from '../pipeline/file'
import type { Preset } from '../pipeline/presets/index'
import type { Problem } from '../pipeline/validate'
import { noInput, parameterRefSchema, returning } from './method'

export interface Catalogue {
  blocks: BlockDeclaration[]
  /** One sentence for each of the user's own blocks that did not load. */
  faults: string[]
  presets: Preset[]
}

export interface Check {
  round: Round
  problems: Problem[]
  /** Null while a problem stops the pipeline from being traced. */
  bill: Bill | null
  /** Whether it draws random numbers, so that repeats are worth having. */
  random: boolean
  /** Equal for pipelines that compute the same thing. Set it beside a run's to tell whether that is out of date. */
  fingerprint: string | null
}

export interface Cost {
  round: Round
  bill: Bill
  /** The blocks that pay. */
  parts: CostPart[]
}

/** How much higher the bill is with this block alone bypassed. Savings overlap, so they do not add up. */
export interface Saving extends Charge {
  block: string
}

export interface Diagnosis {
  name: string
  state: 'ok' | 'absent' | 'broken'
  detail: string
}

const design = z.object({ pipeline: pipelineSchema, round: roundChoiceSchema })

export const designMethods = {
  /** With a pipeline, its own blocks are declared as its `code` has them. */
  catalogue: returning<Catalogue>()(z.object({ pipeline: pipelineSchema.optional() })),
  check: returning<Check>()(design),
  /** The bill, opened into blocks, routines and layers. Unlike `check`, it refuses a pipeline with a problem. */
  cost: returning<Cost>()(design),
  /** The blocks that lower the bill, most first. It traces the pipeline once for each block. */
  savings: returning<Saving[]>()(design),
  /** The largest value of a parameter that keeps C/B at or under `utilization`. */
  fitToBudget: returning<{ value: number; bill: Bill }>()(
    design.extend({ ...parameterRefSchema.shape, utilization: z.number().positive().max(1) }),
  ),
  python: returning<{ source: string }>()(design),
  doctor: returning<Diagnosis[]>()(noInput),
}
