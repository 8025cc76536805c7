/** Copied blocks are a pipeline file, so they travel between windows, and a whole file can be pasted. */
import { ClipboardPaste, Copy, CopyPlus, Scissors } from '@lucide/vue'
import { useEventListener } from '@vueuse/core'
import { computed, shallowRef } from 'vue'
import { parsePipeline, pipelineText, type Pipeline } from '#shared/pipeline/file'
import { isTyping, runCommand, useCommands } from '../../commands/registry'
import { cornerOf, excerpt, insertPipeline } from '../../editing/edits'
import type { Point } from '../../editing/graph'
import { withPositions } from '../../editing/layout'
import { useCatalogue } from '../../stores/catalogue'
import { useDocument } from '../../stores/document'
import { useCurrentScreen } from '../../stores/navigation'
import { attempt, toast } from '../../stores/toasts'
import { commitAdded } from './canvas/placing'
import { useView } from './canvas/view'

const OFFSET = 32

export function useClipboardCommands(): void {
  const [document, view, screen, { declaration }] = [
    useDocument(),
    useView(),
    useCurrentScreen(),
    useCatalogue(),
  ]
  /** A page may read the clipboard only as the user presses the keys, so the menus paste this. */
  const lastCopied = shallowRef<Pipeline>()
  const blocked = computed(
    () => !document.selection.some((id) => document.blocks.has(id)) && 'Select a block first.',
  )
  const selected = (): Pipeline => excerpt(document.pipeline, document.selection)

  function copy(): string {
    lastCopied.value = selected()
    return pipelineText(lastCopied.value)
  }

  function insert(part: Pipeline, at?: Point): void {
    const placed = withPositions(part, declaration)
    const { x, y } = cornerOf(placed.blocks)
    const before = document.pipeline
    commitAdded(insertPipeline(before, placed, at ?? { x: x + OFFSET, y: y + OFFSET }))
    if (before.output && before.output !== document.pipeline.output)
      toast('The Output is now wired to what you pasted.')
  }

  const isForCanvas = (): boolean => {
    const focused = window.document.activeElement
    return screen.value === 'build' && !isTyping(focused) && !focused?.closest('[role=dialog]')
  }

  useEventListener(window.document, ['copy', 'cut'], (event) => {
    if (!isForCanvas() || blocked.value || getSelection()?.toString()) return
    event.preventDefault()
    event.clipboardData!.setData('text/plain', copy())
    if (event.type === 'cut') runCommand('delete')
  })
  useEventListener(window.document, 'paste', (event) => {
    const text = event.clipboardData!.getData('text/plain').trim()
    if (isForCanvas() && text.startsWith('{'))
      void attempt(() => insert(parsePipeline(text), view.pointerPlace()))
  })

  const write = (): Promise<void> => navigator.clipboard.writeText(copy())
  useCommands(() => [
    {
      id: 'copy',
      title: 'Copy',
      icon: Copy,
      keys: 'Mod+C',
      native: true,
      blocked: blocked.value,
      run: write,
    },
    {
      id: 'cut',
      title: 'Cut',
      icon: Scissors,
      keys: 'Mod+X',
      native: true,
      blocked: blocked.value,
      run: () => write().then(() => runCommand('delete')),
    },
    {
      id: 'paste',
      title: 'Paste',
      icon: ClipboardPaste,
      keys: 'Mod+V',
      native: true,
      blocked: !lastCopied.value && 'Copy a block first.',
      run: () => insert(lastCopied.value!),
    },
    {
      id: 'duplicate',
      title: 'Duplicate',
      icon: CopyPlus,
      keys: 'Mod+D',
      blocked: blocked.value,
      run: () => insert({ ...selected(), output: '' }),
    },
  ])
}
