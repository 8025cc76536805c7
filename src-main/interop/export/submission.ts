/** A design as the files that the grader gets, with the checklist that decides whether they may leave. */
import type { FileEntry } from '#shared/api/interop'
import { UserError } from '#shared/errors'
import {
  checkArchive,
  checkImports,
  checkProgram,
  describeProblem,
  type CheckItem,
  type Subject,
} from '#shared/meter/checklist'
import type { Pipeline } from '#shared/pipeline/file'
import { DATA_FILE, printEstimator } from '#shared/python/estimator'
import { estimatorFile, membersOf, packArchive, type NamedFile } from './archive'
import { tablesFile } from './tables'

export interface Submission {
  pipeline: Pipeline
  source: string
  /** estimator.py and the data that it names. Nothing is ever gathered from a folder. */
  files: NamedFile[]
  checklist: CheckItem[]
}

export function entriesOf(files: readonly NamedFile[]): FileEntry[] {
  return files.map(({ name, data }) => ({ name, bytes: data.length }))
}

export function submissionOf(design: Subject & { pipeline: Pipeline }): Submission {
  const { pipeline, program, round } = design
  const { source, data } = printEstimator(program, round, pipeline)
  const files = [
    { name: estimatorFile, data: Buffer.from(source) },
    ...(data.length > 0 ? [{ name: DATA_FILE, data: tablesFile(data) }] : []),
  ]
  const checklist = [...checkProgram(design), checkImports(source), checkArchive(source, entriesOf(files))]
  return { pipeline, source, files, checklist }
}

/** Refuses what would fail on the grader. */
export function archiveOf({ files, checklist }: Submission): Uint8Array {
  const failures = checklist.filter(({ state }) => state === 'fail')
  if (failures.length > 0)
    throw new UserError(
      `This design would fail on the grader, so it is not exported. ${failures.map(describeProblem).join(' ')}`,
    )
  return packArchive(membersOf(files))
}
