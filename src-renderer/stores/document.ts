import { defineStore } from 'pinia'
import { computed, ref, shallowRef, watch, type Ref } from 'vue'
import type { Draft, Setting } from '#shared/api/workspace'
import type { Pipeline } from '#shared/pipeline/file'
import { roundChoiceOf, withRound } from '#shared/pipeline/round'
import { substanceOf, withTrueNote } from '#shared/pipeline/variant'
import { api, onConnection } from '../bridge'
import { OUTPUT } from '../editing/graph'
import { present, record, startHistory, travel } from '../editing/history'
import { withPositions } from '../editing/layout'
import { distinctTitles } from '../editing/titles'
import { useCatalogue } from './catalogue'
import { useConditions } from './conditions'
import { flushOutbox, keep, outboxFault } from './outbox'
import { useSetting } from './settings'

const FIRST_PRESET = 'champion'
const writer = crypto.randomUUID()

/** The pipeline being edited. Each change is kept as a draft, and a draft with unsaved edits outlives it. */
export const useDocument = defineStore('document', () => {
  const catalogue = useCatalogue()
  const conditions = useConditions()
  const last = useSetting('document', { id: '' })
  /** Its draft's, which also owns its jobs. It changes where another window turns out to have that draft. */
  const id = ref('')
  /** Changes each time that something is opened. */
  const opening = ref('')
  /** Who had last written the draft when it was opened here. */
  let after = ''
  /** Newest first, as of `refreshDrafts` and this page's own changes. */
  const drafts = shallowRef<Draft[]>([])
  /** Its latest stored run, which is the parent of its next. */
  const runId = ref<number | null>(null)
  const fields = shallowRef<Draft['fields']>({})
  const history = shallowRef(startHistory<Pipeline>(undefined!))
  const path = ref<string | null>(null)
  /** As it was opened or last saved. Null for a draft that was never saved in this state. */
  const saved = shallowRef<Pipeline | null>(null)
  const chosen = shallowRef<readonly string[]>([])
  /** The block under the pointer, on the canvas or in the meter. */
  const hovered = ref<string | null>(null)

  /** Never change it in place: call `edit`. It names no round, since that is the window's. */
  const pipeline = computed(() => present(history.value))
  /** As a file or a draft holds it. */
  const withItsRound = computed(() => withRound(pipeline.value, conditions.round))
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

  const titles = computed(() => distinctTitles(pipeline.value, catalogue.declaration).set(OUTPUT, 'Output'))
  const titleOf = (card: string): string => titles.value.get(card) ?? card

  /** One step of undo. Edits that name the same gesture share a step, until `endGesture`. */
  function edit(next: Pipeline, gesture?: string): void {
    const placed = withPositions(withTrueNote(next, catalogue.contents.presets), catalogue.declaration)
    history.value = record(history.value, placed, gesture)
  }

  const step = (steps: number) => (): void => void (history.value = travel(history.value, steps))

  /** Something typed for this pipeline, which stays with its draft. Its value must be plain JSON, and replaced whole. */
  function field<Value extends Setting>(key: string, initial: Value): Ref<Value> {
    return computed({
      get: () => (fields.value[key] ?? initial) as Value,
      set: (value) => (fields.value = { ...fields.value, [key]: value }),
    })
  }

  function keepDraft(): void {
    const key = opening.value
    const draft = {
      ...{ id: id.value, pipeline: withItsRound.value, path: path.value, isEdited: isEdited.value },
      ...{ fields: fields.value, runId: runId.value, writer },
    }
    const listed = { ...draft, isOpenElsewhere: false, updatedAt: new Date().toISOString() }
    drafts.value = [listed, ...drafts.value.filter((other) => other.id !== draft.id)]
    keep(`draft ${key}`, {
      method: 'saveDraft',
      input: { ...draft, after, isOpen: true },
      onStored(stored) {
        if (key !== opening.value) return
        if (stored.runId) reachRun(stored.runId)
        if (stored.id === id.value) return
        id.value = stored.id
        keepDraft()
      },
    })
  }

  function reachRun(run: number): void {
    runId.value = Math.max(run, runId.value ?? 0)
  }

  /** Starts a document with nothing to undo. The one that it replaces stays among the drafts. */
  function begin({ round, ...next }: Pipeline, draft: Partial<Draft>): void {
    if (id.value) keepDraft()
    const placed = withPositions(next, catalogue.declaration)
    history.value = startHistory(placed)
    saved.value = draft.isEdited ? null : placed
    chosen.value = []
    opening.value = crypto.randomUUID()
    // A draft that another window has open is copied.
    id.value = (!draft.isOpenElsewhere && draft.id) || opening.value
    after = draft.writer ?? ''
    path.value = draft.path ?? null
    fields.value = draft.fields ?? {}
    runId.value = draft.runId ?? null
  }

  /** A file or a preset that was open before, just as it is now, has its last run and its fields again. */
  function open(next: Pipeline, from: string | null = null): void {
    if (id.value) keepDraft()
    const isSame = ({ pipeline, path, isEdited, isOpenElsewhere }: Draft): boolean =>
      !isEdited &&
      !isOpenElsewhere &&
      path === from &&
      pipeline.name === next.name &&
      substanceOf(pipeline) === substanceOf(next)
    begin(next, drafts.value.find(isSame) ?? { path: from })
  }

  function openDraft(draft: Draft): void {
    begin(draft.pipeline, draft)
    conditions.follow(roundChoiceOf(draft.pipeline), draft.pipeline.name)
  }

  function markSaved(as: Pipeline, to: string): void {
    saved.value = as
    path.value = to
    step(0)()
  }

  async function refreshDrafts(): Promise<void> {
    await flushOutbox()
    // The engine's would lack the last edits.
    if (!outboxFault.value || !id.value) drafts.value = await api.listDrafts({})
  }

  async function restore(): Promise<void> {
    await refreshDrafts()
    // A crash may have come between storing a draft and noting its id.
    const draft = drafts.value.find(({ id }) => id === last.value.id) ?? drafts.value.at(0)
    if (draft) openDraft(draft)
    else open(catalogue.contents.presets.find((preset) => preset.pipeline.name === FIRST_PRESET)!.pipeline)
    watch([opening, withItsRound, path, isEdited, fields, runId], keepDraft, { immediate: true })
    watch(
      () => JSON.stringify(pipeline.value.code),
      () => catalogue.follow(pipeline.value),
      { immediate: true },
    )
    watch(id, () => (last.value = { id: id.value }), { immediate: true })
  }

  // The engine that is found again has to learn what is open here.
  onConnection((state) => state === 'restored' && id.value && keepDraft())

  return {
    ...{ id, opening, pipeline, withItsRound, blocks, path, runId, isEdited, canUndo, canRedo, drafts },
    ...{
      selection,
      selectedBlock,
      hovered,
      titleOf,
      edit,
      undo: step(-1),
      redo: step(1),
      endGesture: step(0),
    },
    ...{ field, reachRun, begin, open, openDraft, markSaved, refreshDrafts, restore },
  }
})
