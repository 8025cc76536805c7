/** Opening and saving the document. */
import type { OpenedFile } from '#shared/desktop'
import { messageOf, UserError } from '#shared/errors'
import { PIPELINE_FORMAT, pipelineText, type Pipeline } from '#shared/pipeline/file'
import { api, files } from '../bridge'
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
  const pipeline = await api.parsePipeline({ text: file.text }).catch((error) => {
    throw new UserError(`${file.name}: ${messageOf(error)}`)
  })
  openPipeline(pipeline, file.path)
}

export async function saveFile({ ask }: { ask: boolean }): Promise<void> {
  const document = useDocument()
  const { id, pipeline } = document
  const saved = await files.save('pipeline', {
    name: `${pipeline.name.replace(/[\\/:*?"<>|]/g, '-') || 'pipeline'}.json`,
    path: ask ? undefined : (document.path ?? undefined),
    content: pipelineText(pipeline),
  })
  if (!saved) return
  if (document.id === id) document.markSaved(pipeline, saved.path ?? null)
  toast(`Saved ${saved.name}`, { tone: 'good' })
}
