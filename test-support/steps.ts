// Pipelines with steps in them, and their published values.
import { builtInBlocks } from '#shared/blocks/index'
import type { Program } from '#shared/array/program'
import { applyOverrides } from '#shared/pipeline/overrides'
import { pipelineSchema, type Pipeline } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { openBackend, type BackendName, type Data } from '../src-main/backends'
import { weightsFor } from './backends'

export const presetWith = (name: string, ...settings: string[]): Pipeline =>
  applyOverrides(presetNamed(name), settings, builtInBlocks)

/** Adds a step after those that a block already has. */
export function withStep(
  pipeline: Pipeline,
  host: string,
  parameters: object,
  type = 'formula-step',
): Pipeline {
  const id = `step${pipeline.blocks.length}`
  const after = pipeline.blocks.find((block) => block.id === host)!.inputs.steps
  const blocks = pipeline.blocks.map((block) =>
    block.id === host ? { ...block, inputs: { ...block.inputs, steps: id } } : block,
  )
  const step = { id, type, parameters, inputs: after ? { after } : {} }
  return pipelineSchema.parse({ ...pipeline, blocks: [...blocks, step] })
}

/** A program's further results by name, and its `output`. */
export async function resultsOf(
  program: Program,
  inputs?: Record<string, Data>,
  name: BackendName = 'reference',
): Promise<Record<string, Data>> {
  const named = Object.entries({ ...program.results, output: program.output })
  const backend = await openBackend(name, { threads: 1 })
  const prepared = await backend.prepare(program, { wanted: [...new Set(named.map(([, id]) => id))] })
  const values = await prepared.run({ weights: weightsFor(program), seed: 1, inputs })
  await prepared.dispose()
  await backend.dispose()
  return Object.fromEntries(named.map(([key, id]) => [key, values.get(id)!]))
}
