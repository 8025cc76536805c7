/** The pipeline file: the submission config, and the form that presets take. */
import { parse } from 'lossless-json'
import { z } from 'zod'
import { storedArraySchema } from '../array/stored'
import { roundNames } from '../contest/rounds'
import { UserError, messageOf } from '../errors'
import { parseOrExplain } from '../explain'

export const PIPELINE_FORMAT = 2
export const pipelineLimits = { blocks: 500, characters: 1_000_000 } as const

const identifier = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,47}$/, 'must start with a letter and hold at most 48 letters, digits, - and _')

const position = z.strictObject({ x: z.number(), y: z.number() })

export const pipelineBlockSchema = z.strictObject({
  id: identifier,
  type: z.string().min(1).max(100),
  /** The user's own name for it. */
  label: z.string().max(200).optional(),
  /** Any left out takes its default. */
  parameters: z
    .record(
      z.string(),
      z.union(
        [z.number(), z.boolean(), z.string().max(2000), storedArraySchema],
        'must be a number, true, false, text, or an array as { "shape", "sha256" }',
      ),
    )
    .default({}),
  /** For each wired input, `block` or `block.port`. */
  inputs: z.record(z.string(), z.string().max(200)).default({}),
  /** As if removed: each output passes on the first input of its type. */
  bypass: z.boolean().optional(),
  position: position.optional(),
})
export type PipelineBlock = z.output<typeof pipelineBlockSchema>

/** Which MLPs some parameters were tuned on, so that a score on the same ones can be flagged. */
const fitRecordSchema = z.strictObject({
  /** As `block.parameter`. */
  parameters: z.array(z.string().max(200)).max(500),
  width: z.int(),
  depth: z.int(),
  /** Each MLP's `mlp.seed`. */
  seeds: z.array(z.string().regex(/^\d{1,20}$/)).max(10_000),
})
export type FitRecord = z.output<typeof fitRecordSchema>

const roundName = z.enum(roundNames)
const customRound = z.strictObject({
  /** The round whose time rules apply, and which gives what is left out here. */
  rules: roundName,
  width: z.int().positive().optional(),
  depth: z.int().positive().optional(),
  flopBudget: z.int().positive().optional(),
})

export const pipelineSchema = z.strictObject({
  // Each format has only added fields, so an earlier file is read as it stands.
  format: z
    .literal([1, PIPELINE_FORMAT], {
      error: ({ input }) =>
        typeof input === 'number' && input > PIPELINE_FORMAT
          ? `is ${input}, which needs a newer Whetstone`
          : `must be the number ${PIPELINE_FORMAT}`,
    })
    .transform((): typeof PIPELINE_FORMAT => PIPELINE_FORMAT),
  name: z.string().max(200),
  /** Left out, it is for any round. */
  round: z
    .union(
      [roundName, customRound],
      `must be ${roundNames.join(', ')}, or { "rules", "width", "depth", "flopBudget" }`,
    )
    .optional(),
  note: z.string().max(10_000).optional(),
  blocks: z.array(pipelineBlockSchema).max(pipelineLimits.blocks),
  /** The estimate that is submitted, as `block` or `block.port`. Empty while none is chosen. */
  output: z.string().max(200).default(''),
  outputPosition: position.optional(),
  /** Only in a file: the .npz beside it that holds the values of its arrays. */
  arrays: z
    .string()
    .max(255)
    .regex(/^[^/\\]+\.npz$/i, 'must be the name of an .npz in the same folder')
    .optional(),
  fittedOn: z.array(fitRecordSchema).max(100).optional(),
  /** By type, or by `python:FILE`, what is to run as a run recorded it: the SHA-256 of each of its files, by name. */
  code: z.record(z.string().max(2048), z.record(z.string().max(4096), z.hash('sha256'))).optional(),
})
export type Pipeline = z.output<typeof pipelineSchema>

function readJson(text: string): unknown {
  if (text.length > pipelineLimits.characters) {
    throw new UserError(`A pipeline file holds at most ${pipelineLimits.characters} characters.`)
  }
  try {
    // Unlike JSON.parse, it refuses a key that is given two values, and always says where it stopped.
    return parse(text, null, Number)
  } catch (error) {
    if (error instanceof RangeError) throw new UserError('Not a pipeline file: it is nested too deeply.')
    const cause = messageOf(error).replace(/at position (\d+)$/, (_, position: string) => {
      const line = text.slice(0, Number(position)).split('\n').length
      return `on line ${line}`
    })
    const hint = /got '[/#]'/.test(cause) ? ' JSON has no comments; use "note".' : ''
    throw new UserError(`The pipeline is not valid JSON: ${cause}.${hint}`)
  }
}

/** Checks the form of the file alone. Unknown blocks and bad wires survive, for `problemsOf` to point at. */
export function parsePipeline(text: string): Pipeline {
  return parseOrExplain(pipelineSchema, readJson(text), 'Not a pipeline file')
}

export function pipelineText(pipeline: Pipeline): string {
  return `${JSON.stringify(pipeline, null, 2)}\n`
}
