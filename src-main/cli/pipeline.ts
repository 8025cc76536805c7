/** The PIPELINE argument: a preset's name or a file, with any `--set` applied. */
import { statSync } from 'node:fs'
import type { Command } from 'commander'
import { UserError } from '#shared/errors'
import { parsePipeline, pipelineLimits, type Pipeline } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { ownBlocks } from '../own-blocks/index'
import { getRun } from '../store/runs'
import { openStore } from '../store/store'
import { readTextFile } from '../text-file'
import { collect } from './options'

export interface PipelineOptions {
  set?: string[]
}

export function addPipelineArgument(command: Command): Command {
  return command
    .argument('<pipeline>', "a preset's name, a pipeline file, or run:ID for a stored run's")
    .option('--set <block.parameter=value>', 'change a parameter; may be repeated', collect)
}

function storedPipeline(id: number): Pipeline {
  const store = openStore()
  try {
    const { request } = getRun(store, id)
    if (!request) throw new UserError(`Run ${id} was not made from a pipeline.`)
    return request.pipeline
  } finally {
    store.close()
  }
}

/** A preset wins over a file of its name, which `./name` reaches. */
function findPipeline(source: string): Pipeline {
  const runId = /^run:(\d+)$/.exec(source)?.[1]
  if (runId) return storedPipeline(Number(runId))
  const isPreset = presets.some(({ pipeline }) => pipeline.name === source)
  const isPath = /[./\\]/.test(source) || statSync(source, { throwIfNoEntry: false })?.isFile()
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
