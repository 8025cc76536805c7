/** Writes a submission into a folder that may hold a user's own work. */
import { existsSync, readFileSync } from 'node:fs'
import { mkdir, readFile, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type { Exported } from '#shared/api/interop'
import { resolveRound, rounds, type Round } from '#shared/contest/rounds'
import { DATA_FILE } from '#shared/python/estimator'
import { sha256 } from '../../files/digest'
import { absolutePath, writing } from '../../files/user-paths'
import { packArrays } from '../arrays'
import { archiveFile, estimatorFile, unpackArchive } from './archive'
import { archiveOf, arraysFile, entriesOf, type Submission } from './submission'

/** The hashes of what exports wrote here, as `sha256sum` lists them. Any other content is the user's. */
export const recordFile = '.whetstone-export'

const pipelineFile = 'pipeline.json'

const recordLine = (name: string, data: Uint8Array): string => `${sha256(data)}  ${name}\n`

/** An export in pipeline format 1 tells its round only by the shape in its estimator.py. */
export function roundOfExport(pipelinePath: string): Round | undefined {
  const [record, estimator] = [recordFile, estimatorFile].map((name) => join(dirname(pipelinePath), name))
  if (basename(pipelinePath) !== pipelineFile || ![record, estimator].every(existsSync)) return undefined
  const shape = /^WIDTH, DEPTH = (\d+), (\d+)/m.exec(readFileSync(estimator, 'utf8'))
  if (!shape) return undefined
  const [width, depth] = shape.slice(1).map(Number)
  const named = Object.values(rounds).find((round) => round.width === width && round.depth === depth)
  return named ?? resolveRound({ width, depth })
}

export async function writeSubmission(
  submission: Submission,
  path: string,
  overwrite: boolean,
): Promise<Exported> {
  const folder = absolutePath(path)
  const arrays = packArrays(submission.design.pipeline)
  const files = [
    ...submission.files,
    { name: pipelineFile, data: Buffer.from(submission.pipeline) },
    ...(arrays ? [{ name: arraysFile, data: arrays }] : []),
    { name: archiveFile, data: archiveOf(submission) },
  ]
  const at = (name: string): string => join(folder, name)

  return writing(folder, async () => {
    const before = existsSync(at(recordFile)) ? await readFile(at(recordFile), 'utf8') : ''
    const after = files.map(({ name, data }) => recordLine(name, data)).join('')
    const isOurs = (name: string): boolean =>
      (before + after).includes(recordLine(name, readFileSync(at(name))))
    const edited = files.map(({ name }) => name).filter((name) => existsSync(at(name)) && !isOurs(name))
    if (edited.length > 0 && !overwrite) return { state: 'edited', folder, edited }

    await mkdir(folder, { recursive: true })
    // Both sets are recorded meanwhile, so that an export cut short leaves nothing that looks edited.
    await writeFileAtomic(at(recordFile), before + after)
    for (const { name, data } of files) {
      await mkdir(dirname(at(name)), { recursive: true })
      await writeFileAtomic(at(name), Buffer.from(data))
    }
    for (const old of [DATA_FILE, arraysFile])
      if (!files.some(({ name }) => name === old) && existsSync(at(old)) && isOurs(old)) await rm(at(old))
    await writeFileAtomic(at(recordFile), after)
    unpackArchive(await readFile(at(archiveFile)))
    return { state: 'written', folder, files: entriesOf(files) }
  })
}
