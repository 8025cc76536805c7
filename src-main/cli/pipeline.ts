/** The PIPELINE argument: a preset's name or a file, with any `--set` applied. */
import { existsSync, statSync } from 'node:fs'
import type { Command } from 'commander'
import type { RunRequest } from '#shared/api/runs'
import type { Round } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import { parsePipeline, pipelineLimits, type Pipeline } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { ownBlocks } from '../own-blocks/index'
import { getRun } from '../store/runs'
import { openStore } from '../store/store'
import { readTextFile } from '../files/text-file'
import { collect } from './options'

export interface PipelineOptions {
  set?: string[]
}

export function addPipelineArgument(command: Command): Command {
  return command
    .argument('<pipeline>', "a preset's name, a pipeline file, or run:ID for a stored run's")
    .option('--set <block.parameter=value>', 'change a parameter; may be repeated', collect)
    .hook('preAction', inheritRound)
}

/** Where the first argument is run:ID, that run's round stands unless another, or a dataset, is named. */
export function inheritRound(command: Command): void {
  const { round, dataset } = command.opts()
  const run = round === undefined && dataset === undefined && storedRun(command.args[0])
  if (!run) return
  const { name, width, depth, flopBudget } = run.round
  const choice =
    name === 'custom' ? { ...run.request.suite.round, width, depth, flopBudget } : { round: name }
  for (const [key, value] of Object.entries(choice))
    command.setOptionValue(key, command.getOptionValue(key) ?? value)
}

function storedRun(source: string): { round: Round; request: RunRequest } | undefined {
  const id = /^run:(\d+)$/.exec(source)?.[1]
  if (!id) return undefined
  const store = openStore()
  try {
    const { round, request } = getRun(store, Number(id))
    if (!request) throw new UserError(`Run ${id} was not made from a pipeline.`)
    return { round, request }
  } finally {
    store.close()
  }
}

/** A preset wins over a file of its name, which `./name` reaches. */
function findPipeline(source: string): Pipeline {
  const run = storedRun(source)
  if (run) return run.request.pipeline
  const isPreset = presets.some(({ pipeline }) => pipeline.name === source)
  const isPath = /[./\\]/.test(source) || statSync(source, { throwIfNoEntry: false })?.isFile()
  if (!isPreset && !isPath && existsSync(`${source}.json`))
    throw new UserError(`There is no preset "${source}". Did you mean the file ${source}.json?`)
  if (isPreset || !isPath) return presetNamed(source)
  const text = readTextFile(source, 4 * pipelineLimits.characters)
  try {
    return parsePipeline(text)
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${source}: ${error.message}`) : error
  }
}

export function loadPipeline(source: string, { set = [] }: PipelineOptions = {}): Pipeline {
  const { catalogue, faults } = ownBlocks()
  for (const fault of faults) console.error(`warning: ${fault}`)
  return applyOverrides(findPipeline(source), set, catalogue)
}
