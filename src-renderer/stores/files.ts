/** Opening and saving the document, and saving other files. */
import { fromBase64, toBase64 } from '@exodus/bytes/base64.js'
import type { FileKind, FileName, FileToSave, OpenedFile } from '#shared/desktop'
import { messageOf, UserError } from '#shared/errors'
import { arraysFileFor, arraysOf } from '#shared/pipeline/arrays'
import { PIPELINE_FORMAT, pipelineText, type Pipeline } from '#shared/pipeline/file'
import { roundChoiceOf } from '#shared/pipeline/round'
import { api, files } from '../bridge'
import { useConditions } from './conditions'
import { useDocument } from './document'
import { navigate } from './navigation'
import { overlays } from './overlays'
import { toast } from './toasts'

/** Nothing is asked first, because the document that it replaces stays among the drafts. */
export function openPipeline(pipeline: Pipeline, path?: string): void {
  const document = useDocument()
  const action = { title: 'Show', run: () => (overlays.presets = true) }
  if (document.isEdited) toast(`Your edits to “${document.pipeline.name}” are kept as a draft.`, { action })
  document.open(pipeline, path)
  navigate('build')
}

export function newPipeline(): void {
  const outputPosition = { x: 900, y: 0 }
  openPipeline({ format: PIPELINE_FORMAT, name: 'untitled', blocks: [], output: '', outputPosition })
}

export async function openFile(file: OpenedFile | null): Promise<void> {
  if (!file) return
  const pipeline = await api
    .readPipeline({ text: file.text, arrays: file.arrays && toBase64(file.arrays) })
    .catch((error) => {
      throw new UserError(`${file.name}: ${messageOf(error)}`)
    })
  openPipeline(pipeline, file.path)
  useConditions().follow(roundChoiceOf(pipeline), pipeline.name)
}

/** Says what became of it. A page never learns whether its download was kept. */
export async function saveAs(kind: FileKind, file: FileToSave): Promise<FileName | null> {
  const saved = await files.save(kind, file)
  const what = `${saved?.name}${file.arrays ? ' and the .npz of its arrays' : ''}`
  if (saved?.path) toast(`Saved ${what}`, { tone: 'good' })
  else if (saved) toast(`Sent ${what} to the browser's downloads.`)
  return saved
}

/** After a download the pipeline still counts as edited, so its draft stays. */
export async function saveFile({ ask }: { ask: boolean }): Promise<void> {
  const document = useDocument()
  const { opening, pipeline, withItsRound, path } = document
  const name = `${pipeline.name.replace(/[\\/:*?"<>|]/g, '-') || 'pipeline'}.json`
  const packed = arraysOf(pipeline).size > 0 ? await api.packArrays({ pipeline }) : null
  const saved = await saveAs('pipeline', {
    name,
    path: ask ? undefined : (path ?? undefined),
    content: pipelineText({ ...withItsRound, arrays: packed ? arraysFileFor(name) : undefined }),
    arrays: packed ? fromBase64(packed) : undefined,
  })
  if (saved?.path && document.opening === opening) document.markSaved(pipeline, saved.path)
}
