/** From what a user types for a pipeline to the pipeline, and the round to use it in. */
import { existsSync, statSync } from 'node:fs'
import type { PipelineChoice, ResolvedPipeline } from '#shared/api/local'
import type { RoundChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { parsePipeline, pipelineLimits, pipelineSchema, type Pipeline } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { roundFor, withRound } from '#shared/pipeline/round'
import { readTextFile } from '../files/text-file'
import { ownBlocks } from '../own-blocks/index'
import { unwatched } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { getRun } from '../store/runs'

function readPipeline(path: string): Pipeline {
  const text = readTextFile(path, 4 * pipelineLimits.characters)
  try {
    return parsePipeline(text)
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${path}: ${error.message}`) : error
  }
}

/** A preset wins over a file of its name, which `./name` reaches. */
function findPipeline({ store }: Services, source: string): Pipeline {
  const id = /^run:(\d+)$/.exec(source)?.[1]
  if (id) {
    const { round, request } = getRun(store, Number(id))
    if (!request) throw new UserError(`Run ${id} was not made from a pipeline.`)
    return withRound(pipelineSchema.parse(request.pipeline), round)
  }
  const isPreset = presets.some(({ pipeline }) => pipeline.name === source)
  const isPath = /[./\\]/.test(source) || statSync(source, { throwIfNoEntry: false })?.isFile()
  if (!isPreset && !isPath && existsSync(`${source}.json`))
    throw new UserError(`There is no preset "${source}". Did you mean the file ${source}.json?`)
  return isPreset || !isPath ? presetNamed(source) : readPipeline(source)
}

/** A dataset sets the shape. One of a contest round's shape is for that round; any other keeps the pipeline's rules. */
async function roundOn(
  services: Services,
  pipeline: Pipeline,
  { round: asked, dataset }: PipelineChoice,
): Promise<RoundChoice> {
  const choice = roundFor(pipeline, asked)
  if (!dataset || !pipeline.round) return choice
  const { resolveSuite } = await import('./suites')
  const mlps = { kind: 'dataset', ...dataset, count: 1 } as const
  const { name, width, depth } = (await resolveSuite(services, { round: asked, mlps }, unwatched)).round
  return name === 'custom' ? { ...choice, width, depth } : asked
}

export async function resolvePipeline(services: Services, choice: PipelineChoice): Promise<ResolvedPipeline> {
  const { source, set } = choice
  const { catalogue, faults } = ownBlocks(services.home)
  const found = typeof source === 'string' ? findPipeline(services, source) : source
  const settings = Array.isArray(set) ? set : Object.entries(set).map(([path, value]) => `${path}=${value}`)
  const pipeline = applyOverrides(found, settings, catalogue)
  return { pipeline, round: await roundOn(services, pipeline, choice), warnings: faults }
}
