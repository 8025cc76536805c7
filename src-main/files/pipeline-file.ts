/** A pipeline on disk: a JSON file, and the .npz beside it that holds its arrays. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { MAX_FILE_BYTES } from '#shared/desktop'
import { causeOf, UserError } from '#shared/errors'
import { arraysFileFor, arraysOf } from '#shared/pipeline/arrays'
import { parsePipeline, pipelineLimits, pipelineText, type Pipeline } from '#shared/pipeline/file'
import { bytesOf } from './arrays'
import { readUpTo } from './bytes'
import { sha256 } from './digest'
import { withFilesFor, withFilesFrom } from './pipeline-paths'
import { readTextFile } from './text-file'

export function readPipelineFile(path: string): Pipeline {
  const text = readTextFile(path, 4 * pipelineLimits.characters)
  try {
    return withFilesFrom(parsePipeline(text), path)
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${path}: ${error.message}`) : error
  }
}

/** The .npz that the pipeline in `path` names. */
export function readArraysFile(path: string, name: string): Uint8Array {
  const beside = join(dirname(path), name)
  try {
    return readUpTo(beside, MAX_FILE_BYTES)
  } catch (error) {
    throw new UserError(
      `Cannot read ${beside}, which holds the arrays of ${basename(path)}: ${causeOf(error)}.`,
    )
  }
}

/** Whether this .npz holds nothing but the arrays of the pipeline that is about to be replaced. */
async function belongsTo(path: string, name: string): Promise<boolean> {
  try {
    const old = readPipelineFile(path)
    if (old.arrays !== name) return false
    const own = new Set([...arraysOf(old).values()].map((array) => array.sha256))
    return await (
      await import('./npz')
    ).withNpz(readArraysFile(path, name), async (arrays) => {
      for (const array of arrays) if (!own.has(sha256(bytesOf(await array.read())))) return false
      return true
    })
  } catch {
    return false
  }
}

/** No one asked for the .npz by name, so it never takes the place of anything else. */
async function freeName(path: string, npz: Uint8Array): Promise<string> {
  for (let count = 1; ; count++) {
    const name = arraysFileFor(basename(path), count)
    const beside = join(dirname(path), name)
    if (!existsSync(beside) || (await belongsTo(path, name))) return name
    if (statSync(beside).size === npz.length && readFileSync(beside).equals(npz)) return name
  }
}

/** `npz` holds the pipeline's arrays, if it has any. Gives the path of their file. */
export async function writePipelineFile(
  path: string,
  pipeline: Pipeline,
  npz?: Uint8Array,
): Promise<string | null> {
  const arrays = npz && (await freeName(path, npz))
  const beside = arrays ? join(dirname(path), arrays) : null
  if (beside) await writeFileAtomic(beside, bytesOf(npz!))
  await writeFileAtomic(path, pipelineText({ ...withFilesFor(pipeline, path), arrays }))
  return beside
}
