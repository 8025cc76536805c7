/** Edits to a pipeline's blocks. Each gives a new pipeline and leaves the old one as it was. */
import type { ParameterValue } from '#shared/blocks/declaration'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import {
  PIPELINE_FORMAT,
  pipelineBlockSchema,
  pipelineLimits,
  pipelineSchema,
  type Pipeline,
  type PipelineBlock,
} from '#shared/pipeline/file'
import { freshId, splitWire } from '#shared/pipeline/wiring'
import { changeBlocks, moveCards, OUTPUT, type Point } from './graph'

export interface Added {
  pipeline: Pipeline
  ids: string[]
}

function rewire(block: PipelineBlock, sourceFor: (id: string) => string | undefined): PipelineBlock {
  const inputs = Object.entries(block.inputs).flatMap(([port, wire]) => {
    const { block: from } = splitWire(wire)
    const source = sourceFor(from)
    return source === undefined ? [] : [[port, source + wire.slice(from.length)]]
  })
  return { ...block, inputs: Object.fromEntries(inputs) }
}

/**
 * Adds placed blocks under fresh ids, with their top left corner at `at`. The wires among them are kept,
 * and so are those that come from blocks which this pipeline has.
 */
export function insertBlocks(pipeline: Pipeline, blocks: readonly PipelineBlock[], at: Point): Added {
  if (pipeline.blocks.length + blocks.length > pipelineLimits.blocks) {
    throw new UserError(`A pipeline holds at most ${pipelineLimits.blocks} blocks.`)
  }
  const present = new Set(pipeline.blocks.map(({ id }) => id))
  const taken = new Set(present)
  const ids = blocks.map(({ id }) => {
    const fresh = freshId(id, taken)
    taken.add(fresh)
    return fresh
  })
  const renamed = new Map(blocks.map(({ id }, index) => [id, ids[index]]))
  const corner = cornerOf(blocks)
  const added = blocks.map((block, index) => ({
    ...rewire(block, (from) => renamed.get(from) ?? (present.has(from) ? from : undefined)),
    id: ids[index],
    position: {
      x: Math.round(block.position!.x - corner.x + at.x),
      y: Math.round(block.position!.y - corner.y + at.y),
    },
  }))
  return { pipeline: { ...pipeline, blocks: [...pipeline.blocks, ...added] }, ids }
}

/** Adds a placed pipeline's blocks. Its output, if it has one, takes the Output wire, and what was fitted stays so. */
export function insertPipeline(pipeline: Pipeline, part: Pipeline, at: Point): Added {
  const { pipeline: joined, ids } = insertBlocks(pipeline, part.blocks, at)
  const renamed = (path: string): string[] => {
    const { block } = splitWire(path)
    const id = ids[part.blocks.findLastIndex(({ id }) => id === block)]
    return id ? [id + path.slice(block.length)] : []
  }
  const records = (part.fittedOn ?? [])
    .map((record) => ({ ...record, parameters: record.parameters.flatMap(renamed) }))
    .filter(({ parameters }) => parameters.length > 0)
  const fittedOn = records.length > 0 ? [...(pipeline.fittedOn ?? []), ...records] : pipeline.fittedOn
  const pasted = parseOrExplain(pipelineSchema, { ...joined, fittedOn }, 'Cannot paste it')
  const [output] = renamed(part.output)
  if (!output) return { pipeline: pasted, ids }
  const [corner, { x, y }] = [cornerOf(part.blocks), part.outputPosition!]
  const place = { x: x - corner.x + at.x, y: y - corner.y + at.y }
  return { pipeline: moveCards({ ...pasted, output }, new Map([[OUTPUT, place]])), ids: [...ids, OUTPUT] }
}

export function cornerOf(blocks: readonly PipelineBlock[]): Point {
  const least = (axis: keyof Point): number => Math.min(...blocks.map(({ position }) => position![axis]))
  return { x: least('x'), y: least('y') }
}

export function addBlock(pipeline: Pipeline, type: string, at: Point): Added {
  return insertBlocks(pipeline, [{ id: type, type, parameters: {}, inputs: {}, position: at }], at)
}

/** Some cards as a pipeline of their own, which is what the clipboard holds. */
export function excerpt(pipeline: Pipeline, ids: readonly string[]): Pipeline {
  const { name, blocks, output, outputPosition, fittedOn } = pipeline
  const hasOutput = ids.includes(OUTPUT) && ids.includes(splitWire(output).block)
  return {
    ...{ format: PIPELINE_FORMAT, name, blocks: blocks.filter(({ id }) => ids.includes(id)), fittedOn },
    ...(hasOutput ? { output, outputPosition } : { output: '' }),
  }
}

export function removeBlocks(pipeline: Pipeline, ids: readonly string[]): Pipeline {
  const kept = (id: string): string | undefined => (ids.includes(id) ? undefined : id)
  return {
    ...pipeline,
    blocks: pipeline.blocks.filter(({ id }) => kept(id)).map((block) => rewire(block, kept)),
    output: kept(splitWire(pipeline.output).block) ? pipeline.output : '',
  }
}

/** Gives a block another id, in its wires and in the record of what was fitted too. */
export function renameBlock(pipeline: Pipeline, id: string, to: string): Pipeline {
  const { error } = pipelineBlockSchema.shape.id.safeParse(to)
  if (error) throw new UserError(`An id ${error.issues[0].message}.`)
  if (to !== id && pipeline.blocks.some((block) => block.id === to))
    throw new UserError(`Another block has the id “${to}”.`)
  const renamed = (other: string): string => (other === id ? to : other)
  const inPath = (path: string): string => path.replace(/^[^.]*/, renamed)
  return {
    ...pipeline,
    blocks: pipeline.blocks.map((block) => ({ ...rewire(block, renamed), id: renamed(block.id) })),
    output: inPath(pipeline.output),
    fittedOn: pipeline.fittedOn?.map((record) => ({ ...record, parameters: record.parameters.map(inPath) })),
  }
}

/** Bypasses them all, or restores them if all were bypassed. */
export function toggleBypass(pipeline: Pipeline, ids: readonly string[]): Pipeline {
  const bypass = pipeline.blocks.some((block) => ids.includes(block.id) && !block.bypass)
  return changeBlocks(pipeline, ids, (block) => ({ ...block, bypass: bypass || undefined }))
}

/** Undefined returns it to its default. */
export function setParameter(pipeline: Pipeline, id: string, name: string, value?: ParameterValue): Pipeline {
  return changeBlocks(pipeline, [id], (block) => {
    const { [name]: replaced, ...others } = block.parameters
    return {
      ...block,
      parameters: value === undefined ? others : { ...block.parameters, [name]: value },
    }
  })
}
