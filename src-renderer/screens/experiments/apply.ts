import type { Pipeline } from '#shared/pipeline/file'
import { useDocument } from '../../stores/document'
import { navigate } from '../../stores/navigation'
import { toast } from '../../stores/toasts'
import { applied, type Setting } from './parameters'

/** One step of undo in the editor. If the editor has moved on to other blocks, the result opens by itself. */
export function applyToDocument(origin: Pipeline, settings: readonly Setting[]): void {
  const document = useDocument()
  const edited = applied(document.pipeline, origin, settings)
  if (edited) document.edit(edited)
  else document.open(applied(origin, origin, settings)!)
  toast(edited ? `Applied to ${edited.name}.` : `Opened ${origin.name} with these values.`, {
    tone: 'good',
    action: { title: 'Show', run: () => navigate('build') },
  })
}
