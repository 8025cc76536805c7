/** A design as the files that the grader gets, with the checklist that decides whether they may leave. */
import type { ExportPlan, FileEntry } from '#shared/api/interop'
import type { Catalogue } from '#shared/blocks/define'
import { builtInBlocks } from '#shared/blocks/index'
import { nextSteps } from '#shared/contest/official'
import { UserError } from '#shared/errors'
import { checkArchive, checkImports, describeProblem, type CheckItem } from '#shared/meter/checklist'
import { processMemory } from '#shared/meter/memory'
import { arraysOf } from '#shared/pipeline/arrays'
import { pipelineText } from '#shared/pipeline/file'
import { presets } from '#shared/pipeline/presets/index'
import { withRound } from '#shared/pipeline/round'
import { withTrueNote } from '#shared/pipeline/variant'
import { DATA_FILE } from '#shared/python/estimator'
import { sha256 } from '../../files/digest'
import type { Design } from '../../runtime/design'
import { estimatorFile, membersOf, packArchive, type NamedFile } from './archive'
import { checkDesign, printDesign } from './bundle'
import { tablesFile } from './tables'

/** It goes with pipeline.json, and is not submitted. */
export const arraysFile = 'pipeline.npz'

export interface Submission {
  design: Design
  title: string
  /** The text of pipeline.json. */
  pipeline: string
  source: string
  /** estimator.py, the data that it names, and the files of its Python estimators. */
  files: NamedFile[]
  checklist: CheckItem[]
  stamp: string
}

export function entriesOf(files: readonly NamedFile[]): FileEntry[] {
  return files.map(({ name, data }) => ({ name, bytes: data.length }))
}

export function submissionOf(design: Design, catalogue: Catalogue = builtInBlocks): Submission {
  const { round } = design
  const { source, data, title, ...bundle } = printDesign(design, catalogue)
  const files = [
    { name: estimatorFile, data: Buffer.from(source) },
    ...(data.length > 0 ? [{ name: DATA_FILE, data: tablesFile(data) }] : []),
    ...bundle.files,
  ]
  const checklist = [...checkDesign(design), checkImports(source), checkArchive(source, entriesOf(files))]
  return {
    ...{ design, source, files, checklist },
    title,
    pipeline: pipelineText({
      ...withRound(withTrueNote(bundle.pipeline, presets), round),
      arrays: arraysOf(design.pipeline).size > 0 ? arraysFile : undefined,
    }),
    stamp: sha256(JSON.stringify([round, files.map(({ data }) => sha256(data))])),
  }
}

export function planOf({ design: { program, round, bill }, files, ...rest }: Submission): ExportPlan {
  return {
    ...{ ...rest, round, flops: bill.flops, calls: bill.calls },
    ...nextSteps(round, processMemory(program).bytes),
    archive: entriesOf(membersOf(files)),
  }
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
