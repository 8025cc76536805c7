import { defineStore } from 'pinia'
import { computed, ref, shallowRef } from 'vue'
import type { Notebook, RunSummary } from '#shared/api/runs'
import { api, onConnection, onEngineEvent } from '../bridge'
import { navigate } from './navigation'
import { oneAtATime } from './one-at-a-time'
import { keep } from './outbox'
import { useSetting } from './settings'

/** The notebook, and which of its runs each screen is showing. */
export const useRuns = defineStore('runs', () => {
  /** Newest first. */
  const all = shallowRef<RunSummary[]>([])
  const isLoaded = ref(false)
  const byId = computed(() => new Map(all.value.map((run) => [run.id, run])))
  const existing = (ids: readonly (number | null)[]): RunSummary[] =>
    ids.flatMap((id) => byId.value.get(id!) ?? [])

  /** In the order in which they were chosen. */
  const selectedIds = shallowRef<readonly number[]>([])
  const selected = computed(() => existing(selectedIds.value))
  const baselineId = useSetting<number | null>('runs.baseline', null)
  const baseline = computed(() => existing([baselineId.value]).at(0))
  /** The first is the one that the others are measured against. */
  const comparedIds = useSetting<number[]>('compare.runs', [])
  const compared = computed(() => existing(comparedIds.value))
  /** Null stands for the pipeline in the editor. */
  const inspectedId = ref<number | null>(null)
  const inspected = computed(() => existing([inspectedId.value]).at(0))

  const refresh = oneAtATime(async () => {
    all.value = await api.listRuns({})
    isLoaded.value = true
  })

  function put(changed: RunSummary): void {
    all.value = all.value.map((run) => (run.id === changed.id ? changed : run))
  }

  async function annotate(id: number, change: Partial<Notebook>): Promise<void> {
    put(await api.annotateRun({ id, ...change }))
  }

  /** What the user has typed is kept until it is stored, or until its run is deleted. */
  function write(id: number, field: 'name' | 'hypothesis' | 'note', text: string): void {
    keep(`run ${id} ${field}`, {
      method: 'annotateRun',
      input: { id, [field]: text },
      isWanted: () => byId.value.has(id),
      onStored: put,
    })
  }

  function show(id: number): void {
    selectedIds.value = [id]
    navigate('runs')
  }

  function inspect(id: number): void {
    inspectedId.value = id
    navigate('inspect')
  }

  function compare(ids: readonly number[]): void {
    comparedIds.value = [...ids]
    navigate('compare')
  }

  onEngineEvent((event) => event.type === 'runs' && refresh())
  onConnection((state) => state === 'restored' && refresh())
  void refresh()

  return {
    ...{ all, isLoaded, byId, selectedIds, selected, baselineId, baseline, compared, inspectedId, inspected },
    ...{ annotate, write, show, inspect, compare },
  }
})
