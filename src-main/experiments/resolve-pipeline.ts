/** From what a user types for a pipeline to the pipeline, and the round to use it in. */
import { existsSync, statSync } from 'node:fs'
import type { PipelineChoice, ResolvedPipeline } from '#shared/api/local'
import { isFromFiles, type RoundChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { parsePipeline, pipelineLimits, type Pipeline } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { roundFor, withRound } from '#shared/pipeline/round'
import { withTrueNote } from '#shared/pipeline/variant'
import { readTextFile } from '../files/text-file'
import { ownBlocks } from '../own-blocks/index'
import { catalogueFor, followingFiles } from '../own-blocks/recorded'
import { unwatched } from '../runtime/jobs'
import type { Services } from '../runtime/services'

async function readPipeline(path: string): Promise<Pipeline> {
  const text = readTextFile(path, 4 * pipelineLimits.characters)
  try {
    const pipeline = parsePipeline(text)
    const round = !pipeline.round && (await import('../interop/export/write')).roundOfExport(path)
    return round ? withRound(pipeline, round) : pipeline
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${path}: ${error.message}`) : error
  }
}

/** A preset wins over a file of its name, which `./name` reaches. */
async function findPipeline(
  services: Services,
  { source, exact }: PipelineChoice,
  warnings: string[],
): Promise<Pipeline> {
  if (typeof source !== 'string') return source
  const id = /^run:(\d+)$/.exec(source)?.[1]
  if (id) {
    const { pipeline, doubt } = await (await import('./record')).pipelineOfRun(services, Number(id))
    if (doubt && exact)
      throw new UserError(`${doubt} \`whetstone show ${source}\` prints its pipeline, for a new run.`)
    if (doubt) warnings.push(doubt)
    return pipeline
  }
  const isPreset = presets.some(({ pipeline }) => pipeline.name === source)
  const isPath = /[./\\]/.test(source) || statSync(source, { throwIfNoEntry: false })?.isFile()
  if (!isPreset && !isPath && existsSync(`${source}.json`))
    throw new UserError(`There is no preset "${source}". Did you mean the file ${source}.json?`)
  return isPreset || !isPath ? presetNamed(source) : readPipeline(source)
}

/** A file of MLPs sets the shape. One of a contest round's shape is for that round; any other keeps the pipeline's rules. */
async function roundOn(
  services: Services,
  pipeline: Pipeline,
  { round: asked, mlps }: PipelineChoice,
): Promise<RoundChoice> {
  const choice = roundFor(pipeline, asked)
  if (!mlps || !isFromFiles(mlps) || !pipeline.round) return choice
  const { resolveSuite } = await import('./suites')
  const first = { round: asked, mlps: { ...mlps, count: 1 } }
  const { name, width, depth } = (await resolveSuite(services, first, unwatched)).round
  return name === 'custom' ? { ...choice, width, depth } : asked
}

export async function resolvePipeline(services: Services, choice: PipelineChoice): Promise<ResolvedPipeline> {
  const { set } = choice
  const { catalogue, faults } = ownBlocks(services.home)
  const warnings = [...faults]
  const found = followingFiles(await findPipeline(services, choice, warnings), services.home)
  for (const type of Object.keys(found.code ?? {}))
    warnings.push(`The block "${type}" is as a run recorded it, and not as its file is now.`)
  const settings = Array.isArray(set) ? set : Object.entries(set).map(([path, value]) => `${path}=${value}`)
  const changed =
    settings.length > 0 ? applyOverrides(found, settings, catalogueFor(services, found, catalogue)) : found
  const pipeline = withTrueNote(changed, presets)
  return { pipeline, round: await roundOn(services, pipeline, choice), warnings }
}
