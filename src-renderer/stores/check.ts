import { defineStore } from 'pinia'
import { computed, ref, shallowRef, watch } from 'vue'
import type { Check } from '#shared/api/design'
import { messageOf } from '#shared/errors'
import { substanceOf } from '#shared/pipeline/variant'
import { api } from '../bridge'
import { useCatalogue } from './catalogue'
import { useConditions } from './conditions'
import { useDocument } from './document'
import { oneAtATime } from './one-at-a-time'

/** The document's bill and problems, as of the latest edit. Nothing is run for them. */
export const useCheck = defineStore('check', () => {
  const document = useDocument()
  const conditions = useConditions()
  const catalogue = useCatalogue()
  const latest = shallowRef<Pick<Check, 'problems' | 'bill' | 'fingerprint'> | null>(null)
  const isPending = ref(false)

  const bill = computed(() => latest.value?.bill ?? null)
  const problems = computed(() => latest.value?.problems ?? [])
  const fingerprint = computed(() => latest.value?.fingerprint ?? null)
  /** Why the pipeline cannot run, as a sentence. */
  const blocked = computed(() => {
    const problem = problems.value.find(({ harmless }) => !harmless)
    return problem?.block ? `${document.titleOf(problem.block)}: ${problem.message}` : problem?.message
  })
  /** Changes with whatever the bill could depend on. */
  const subject = computed(
    () => substanceOf(document.pipeline) + JSON.stringify(conditions.current.suite.round),
  )

  const ask = oneAtATime(async () => {
    latest.value = await api
      .check({ pipeline: document.pipeline, round: conditions.current.suite.round })
      .catch((error) => ({
        problems: [{ message: messageOf(error) }],
        bill: null,

        fingerprint: null,
      }))
  })

  async function refresh(): Promise<void> {
    isPending.value = true
    await ask()
    isPending.value = false
  }

  watch([subject, () => catalogue.contents], refresh, { immediate: true })

  return { bill, problems, fingerprint, blocked, isPending, subject, refresh }
})
