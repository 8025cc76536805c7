import { until, watchDebounced } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, nextTick, ref, shallowRef, watch } from 'vue'
import type { Saving } from '#shared/api/design'
import { FREE_SHARE, type Bill } from '#shared/meter/bill'
import { api } from '../bridge'
import { useCheck } from './check'
import { useConditions } from './conditions'
import { useDocument } from './document'
import { oneAtATime } from './one-at-a-time'

/** Longer than the gap between two keystrokes, or two steps of a drag. */
const PAUSE_MS = 300
/** Less than this share of the budget would read "<0.1%". */
const LEAST_SAVING = 0.001

/** What the Build screen knows of the bill beyond the meter's figure, which never waits for it. */
export const useBudget = defineStore('budget', () => {
  const [check, conditions, document] = [useCheck(), useConditions(), useDocument()]
  const latest = shallowRef<{ of: Bill; savings: Saving[] }>()
  /** The C/B that Fit to budget aims for. It starts at the free 10%, or at what the pipeline took when opened. */
  const fitPercent = ref(100 * FREE_SHARE)

  const savings = computed(() => {
    const worthShowing = (check.bill ? (latest.value?.savings ?? []) : []).filter(
      ({ effectiveCompute }) => effectiveCompute >= LEAST_SAVING * conditions.round.flopBudget,
    )
    return new Map(worthShowing.map((saving) => [saving.block, saving]))
  })
  /** The savings are those from before the last edit. */
  const areSavingsStale = computed(() => latest.value?.of !== check.bill)

  const findSavings = oneAtATime(async () => {
    const of = check.bill
    if (!of || check.isPending) return
    const design = { pipeline: document.pipeline, round: conditions.current.suite.round }
    // They are an extra on the cards, and whatever stops them shows under Problems.
    const savings = await api.savings(design).catch(() => [])
    if (check.bill === of) latest.value = { of, savings }
  })

  async function startAfresh(): Promise<void> {
    latest.value = undefined
    await nextTick()
    await until(() => check.isPending).toBe(false)
    const share = check.bill?.utilization ?? 0
    fitPercent.value = Math.ceil(100 * (share > FREE_SHARE && share <= 1 ? share : FREE_SHARE))
  }

  watchDebounced([() => check.bill, () => document.id], findSavings, { debounce: PAUSE_MS, immediate: true })
  watch(() => JSON.stringify([document.id, conditions.round]), startAfresh, { immediate: true })

  return { savings, areSavingsStale, fitPercent }
})
