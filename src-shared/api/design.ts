/** What the editor needs. Nothing here runs an estimator, so each call answers at once. */
import { z } from 'zod'
import type { BlockDeclaration } from '../blocks/declaration'
import type { Round } from '../contest/rounds'
import { roundChoiceSchema } from '../contest/suite'
import type { Bill } from '../meter/bill'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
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

export interface Diagnosis {
  name: string
  state: 'ok' | 'absent' | 'broken'
  detail: string
}

const design = z.object({ pipeline: pipelineSchema, round: roundChoiceSchema })

export const designMethods = {
  catalogue: returning<Catalogue>()(noInput),
  check: returning<Check>()(design),
  /** The largest value of a whole-number parameter that keeps C/B at or under `utilization`. */
  fitToBudget: returning<{ value: number; bill: Bill }>()(
    design.extend({ ...parameterRefSchema.shape, utilization: z.number().positive().max(1) }),
  ),
  python: returning<{ source: string }>()(design),
  /** Reads a pipeline file's text, or says what is wrong with it. */
  parsePipeline: returning<Pipeline>()(z.object({ text: z.string().max(8_000_000) })),
  doctor: returning<Diagnosis[]>()(noInput),
}
