/** From what a user types for a pipeline to the pipeline, and the round to use it in. */
import { existsSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { PipelineChoice, ResolvedPipeline } from '#shared/api/local'
import type { RunPipeline } from '#shared/api/runs'
import { START } from '#shared/blocks/declaration'
import type { Catalogue } from '#shared/blocks/define'
import { isFromFiles, type RoundChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { arraysOf, isArray } from '#shared/pipeline/arrays'
import type { Pipeline } from '#shared/pipeline/file'
import { applyOverrides, findParameter, splitSetting, withParameter } from '#shared/pipeline/overrides'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { isPythonName, pythonFileOf, pythonPipeline, withPythonFiles } from '#shared/pipeline/python'
import { roundFor, withRound } from '#shared/pipeline/round'
import { PipelineError, problemsOf } from '#shared/pipeline/validate'
import { withTrueNote } from '#shared/pipeline/variant'
import { readArraysFile, readPipelineFile } from '../files/pipeline-file'
import { ownBlocks } from '../own-blocks/index'
import { allowPython } from '../own-blocks/python/bind'
import { catalogueFor, followingFiles, recordedBlocks } from '../own-blocks/recorded'
import { unwatched } from '../runtime/jobs'
import type { Services } from '../runtime/services'

async function readPipeline(path: string): Promise<Pipeline> {
  const pipeline = readPipelineFile(path)
  const round = !pipeline.round && (await import('../interop/export/write')).roundOfExport(path)
  return round ? withRound(pipeline, round) : pipeline
}

/** A preset wins over a file of its name, which `./name` reaches. */
async function findPipeline(services: Services, source: PipelineChoice['source']): Promise<RunPipeline> {
  if (typeof source !== 'string') return { pipeline: source, doubt: null }
  const id = /^run:(\d+)$/.exec(source)?.[1]
  if (id) return (await import('./record')).pipelineOfRun(services, Number(id))
  const isPreset = presets.some(({ pipeline }) => pipeline.name === source)
  const found = statSync(source, { throwIfNoEntry: false })
  if (!isPreset && (isPythonName(source) || found?.isDirectory()))
    return { pipeline: pythonPipeline(allowPython(services, source).path), doubt: null }
  const isPath = /[./\\]/.test(source) || found?.isFile()
  if (!isPreset && !isPath && existsSync(`${source}.json`))
    throw new UserError(`There is no preset "${source}". Did you mean the file ${source}.json?`)
  return { pipeline: isPreset || !isPath ? presetNamed(source) : await readPipeline(source), doubt: null }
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

/** A Python file that a setting names was named by the user, and not by the pipeline. */
function withNamedFiles(services: Services, before: Pipeline, after: Pipeline): Pipeline {
  const unchanged = new Set(before.blocks.map(pythonFileOf))
  return withPythonFiles(after, (file) => (unchanged.has(file) ? file : allowPython(services, file).path))
}

/** An array is set to a file, as `FILE.npz` or `FILE.npz:NAME`. */
async function withSettings(
  { store }: Services,
  pipeline: Pipeline,
  { set, arrays }: PipelineChoice,
  catalogue: Catalogue,
): Promise<Pipeline> {
  let edited =
    arrays === undefined
      ? pipeline
      : await (await import('../interop/arrays')).loadArrays(store, pipeline, catalogue, arrays)
  for (const [path, value] of Array.isArray(set) ? set.map(splitSetting) : Object.entries(set)) {
    const { kind } = findParameter(edited, path, catalogue).declaration
    if (isArray(value)) edited = withParameter(edited, path, value)
    else if (kind !== 'array' || value === START)
      edited = applyOverrides(edited, [`${path}=${value}`], catalogue)
    else edited = await (await import('../interop/arrays')).setFromFile(store, edited, path, String(value))
  }
  return edited
}

export async function resolvePipeline(services: Services, choice: PipelineChoice): Promise<ResolvedPipeline> {
  const { source, exact } = choice
  const { pipeline: named, doubt } = await findPipeline(services, source)
  if (doubt && exact)
    throw new UserError(`${doubt} \`whetstone show ${source}\` prints its pipeline, for a new run.`)
  const { arrays: beside, ...found } = followingFiles(named, services.home)
  const today = ownBlocks(services.home)
  // The doubt may be that its own blocks cannot be loaded.
  const catalogue = doubt ? today.catalogue : catalogueFor(services, found, today.catalogue)
  const edited = await withSettings(services, found, choice, catalogue)
  // An array that a setting replaces need not be in the file, so one that was altered there can be taken as it is.
  const filed = new Map([...arraysOf(found)].filter(([path, array]) => arraysOf(edited).get(path) === array))
  if (beside && typeof source === 'string' && filed.size > 0) {
    const { unpackArrays } = await import('../interop/arrays')
    await unpackArrays(services.store, filed, join(dirname(source), beside), readArraysFile(source, beside))
  }
  const pipeline = withTrueNote(withNamedFiles(services, found, edited), presets)
  const reminders = recordedBlocks(pipeline, services.home).map(
    (problem) => new PipelineError(problem).message,
  )
  return {
    pipeline,
    round: await roundOn(services, pipeline, choice),
    warnings: [...today.faults, ...(doubt ? [doubt] : reminders)],
    problems: doubt ? [] : problemsOf(pipeline, catalogue),
  }
}
