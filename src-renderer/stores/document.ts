import { defineStore } from 'pinia'
import { computed, ref, shallowRef, watch } from 'vue'
import type { Draft } from '#shared/api/workspace'
import type { Pipeline } from '#shared/pipeline/file'
import { api, onConnection } from '../bridge'
import { OUTPUT } from '../editing/graph'
import { present, record, startHistory, travel } from '../editing/history'
import { withPositions } from '../editing/layout'
import { useCatalogue } from './catalogue'
import { oneAtATime } from './one-at-a-time'
import { useSetting } from './settings'

const FIRST_PRESET = 'champion'

/** The pipeline being edited. Each change is kept as a draft, and a draft with unsaved edits outlives it. */
export const useDocument = defineStore('document', () => {
  const catalogue = useCatalogue()
  const id = useSetting('document.id', '')
  const wasEdited = useSetting('document.edited', false)
  const history = shallowRef(startHistory<Pipeline>(undefined!))
  const path = ref<string | null>(null)
  /** As it was opened or last saved. Null for a draft that was never saved in this state. */
  const saved = shallowRef<Pipeline | null>(null)
  const chosen = shallowRef<readonly string[]>([])
  /** The block under the pointer, on the canvas or in the meter. */
  const hovered = ref<string | null>(null)

  /** Never change it in place: call `edit`. */
  const pipeline = computed(() => present(history.value))
  const blocks = computed(() => new Map(pipeline.value.blocks.map((block) => [block.id, block])))
  const isEdited = computed(() => pipeline.value !== saved.value)
  const canUndo = computed(() => history.value.at > 0)
  const canRedo = computed(() => history.value.at < history.value.states.length - 1)
  /** The ids of the selected cards. */
  const selection = computed({
    get: () => chosen.value.filter((card) => card === OUTPUT || blocks.value.has(card)),
    set: (cards) => (chosen.value = cards),
  })
  /** The selected block, when there is just one. */
  const selectedBlock = computed(() =>
    selection.value.length === 1 ? blocks.value.get(selection.value[0]) : undefined,
  )

  function titleOf(blockId: string): string {
    const block = blocks.value.get(blockId)
    return block ? catalogue.titleOf(block) : blockId === OUTPUT ? 'Output' : blockId
  }

  /** One step of undo. Edits that name the same gesture share a step, until `endGesture`. */
  function edit(next: Pipeline, gesture?: string): void {
    history.value = record(history.value, withPositions(next, catalogue.declaration), gesture)
  }

  const step = (steps: number) => (): void => void (history.value = travel(history.value, steps))

  function show(next: Pipeline, draftId: string, from: string | null, edited: boolean): void {
    const placed = withPositions(next, catalogue.declaration)
    if (history.value.states[0] && !isEdited.value) void api.deleteDraft({ id: id.value })
    history.value = startHistory(placed)
    saved.value = edited ? null : placed
    id.value = draftId
    path.value = from
    chosen.value = []
  }

  /** Starts a fresh document, with nothing to undo. */
  function open(next: Pipeline, from: string | null = null): void {
    show(next, crypto.randomUUID(), from, false)
  }

  function openDraft(draft: Draft, edited = true): void {
    show(draft.pipeline, draft.id, draft.path, edited)
  }

  function markSaved(as: Pipeline, to: string | null): void {
    saved.value = as
    path.value = to
    step(0)()
  }

  const saveDraft = oneAtATime(() =>
    api.saveDraft({ id: id.value, pipeline: pipeline.value, path: path.value }),
  )

  async function restore(): Promise<void> {
    const draft = (await api.listDrafts({})).find((draft) => draft.id === id.value)
    if (draft) openDraft(draft, wasEdited.value)
    else open(catalogue.contents.presets.find((preset) => preset.pipeline.name === FIRST_PRESET)!.pipeline)
    watch([pipeline, path], saveDraft, { immediate: true })
    watch(isEdited, (edited) => (wasEdited.value = edited), { immediate: true })
    onConnection((state) => state === 'restored' && saveDraft())
  }

  return {
    ...{ id, pipeline, blocks, path, isEdited, canUndo, canRedo, selection, selectedBlock, hovered },
    ...{ titleOf, edit, undo: step(-1), redo: step(1), endGesture: step(0) },
    ...{ open, openDraft, markSaved, restore },
  }
})
