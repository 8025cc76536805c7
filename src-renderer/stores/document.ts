import { defineStore } from 'pinia'
import { computed, ref, shallowRef, watch } from 'vue'
import type { Draft } from '#shared/api/workspace'
import type { Pipeline } from '#shared/pipeline/file'
import { api } from '../bridge'
import { OUTPUT } from '../editing/graph'
import { present, record, startHistory, travel } from '../editing/history'
import { withPositions } from '../editing/layout'
import { withTrueNote } from '../editing/substance'
import { distinctTitles } from '../editing/titles'
import { useCatalogue } from './catalogue'
import { keep } from './outbox'
import { useSetting } from './settings'

const FIRST_PRESET = 'champion'
const MOST_RUN_IDS = 200

/** The pipeline being edited. Each change is kept as a draft, and a draft with unsaved edits outlives it. */
export const useDocument = defineStore('document', () => {
  const catalogue = useCatalogue()
  const last = useSetting('document', { id: '', edited: false })
  const runIds = useSetting<Record<string, number | null>>('document.runs', {})
  const id = ref('')
  /** For each draft that has a new id, the old one, which goes once the new is stored. */
  const movedFrom = new Map<string, string>()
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
  /** Its latest stored run, which is the parent of its next. */
  const runId = computed({
    get: () => runIds.value[id.value] ?? null,
    set: (run) =>
      (runIds.value = Object.fromEntries([
        ...Object.entries(runIds.value).slice(-MOST_RUN_IDS),
        [id.value, run],
      ])),
  })
  /** The ids of the selected cards. */
  const selection = computed({
    get: () => chosen.value.filter((card) => card === OUTPUT || blocks.value.has(card)),
    set: (cards) => (chosen.value = cards),
  })
  /** The selected block, when there is just one. */
  const selectedBlock = computed(() =>
    selection.value.length === 1 ? blocks.value.get(selection.value[0]) : undefined,
  )

  const titles = computed(() => distinctTitles(pipeline.value, catalogue.declaration).set(OUTPUT, 'Output'))
  const titleOf = (card: string): string => titles.value.get(card) ?? card

  /** One step of undo. Edits that name the same gesture share a step, until `endGesture`. */
  function edit(next: Pipeline, gesture?: string): void {
    const placed = withPositions(withTrueNote(next, catalogue.contents.presets), catalogue.declaration)
    history.value = record(history.value, placed, gesture)
  }

  const step = (steps: number) => (): void => void (history.value = travel(history.value, steps))

  function keepDraft(): void {
    const draft = { id: id.value, pipeline: pipeline.value, path: path.value }
    keep(`draft ${draft.id}`, async () => {
      await api.saveDraft(draft)
      if (movedFrom.has(draft.id)) await api.deleteDraft({ id: movedFrom.get(draft.id)! })
      movedFrom.delete(draft.id)
    })
  }

  /** Only a document with unsaved edits stays among the drafts. */
  function close(): void {
    const closed = id.value
    if (isEdited.value) keepDraft()
    else keep(`draft ${closed}`, () => api.deleteDraft({ id: closed }))
  }

  /** Starts a fresh document, with nothing to undo. */
  function open(next: Pipeline, from: string | null = null): void {
    const placed = withPositions(next, catalogue.declaration)
    if (id.value) close()
    history.value = startHistory(placed)
    saved.value = placed
    path.value = from
    chosen.value = []
    id.value = crypto.randomUUID()
  }

  /** The draft moves to a new id, since another window may have it open, and neither may overwrite the other. */
  function openDraft(draft: Draft, edited = true): void {
    open(draft.pipeline, draft.path)
    if (edited) saved.value = null
    runId.value = runIds.value[draft.id] ?? null
    movedFrom.set(id.value, draft.id)
  }

  function markSaved(as: Pipeline, to: string | null): void {
    saved.value = as
    path.value = to
    step(0)()
  }

  async function restore(): Promise<void> {
    const { id: lastId, edited } = last.value
    const drafts = await api.listDrafts({})
    // A crash may have come between storing a draft and noting its id.
    const draft = drafts.find(({ id }) => id === lastId) ?? drafts.at(0)
    watch([id, pipeline, path], keepDraft)
    watch([id, isEdited], () => (last.value = { id: id.value, edited: isEdited.value }))
    if (draft) openDraft(draft, edited || draft.id !== lastId)
    else open(catalogue.contents.presets.find((preset) => preset.pipeline.name === FIRST_PRESET)!.pipeline)
  }

  return {
    ...{ id, pipeline, blocks, path, runId, isEdited, canUndo, canRedo, selection, selectedBlock, hovered },
    ...{ titleOf, edit, undo: step(-1), redo: step(1), endGesture: step(0) },
    ...{ open, openDraft, markSaved, restore },
  }
})
