/** What the Inspect screen is looking at: a run or the live pipeline, one of its blocks, and one MLP. */
import { computed, reactive, watch, type Ref } from 'vue'
import type { BlockErrors, NeuronErrors, Run, Subject } from '#shared/api/runs'
import type { Score } from '#shared/contest/score-types'
import type { Bill } from '#shared/meter/bill'
import type { Pipeline } from '#shared/pipeline/file'
import { api } from '../../bridge'
import { estimateBlocks } from '../../editing/estimates'
import { distinctTitles } from '../../editing/titles'
import { useAnswer, type Answer } from '../../stores/answer'
import { useCatalogue } from '../../stores/catalogue'
import { useCheck } from '../../stores/check'
import { useDocument } from '../../stores/document'
import { useResult } from '../../stores/result'
import { useRuns } from '../../stores/runs'

interface Inspection {
  /** Null for a score that is not stored. */
  run: Readonly<Ref<Run | null>>
  score: Readonly<Ref<Score | null>>
  bill: Readonly<Ref<Bill | null>>
  /** Absent for an imported report. */
  pipeline: Readonly<Ref<Pipeline | undefined>>
  subject: Readonly<Ref<Subject | null>>
  /** The blocks whose own estimates can be shown. */
  blockIds: Readonly<Ref<string[]>>
  /** Empty for the output. */
  block: Ref<string>
  mlp: Ref<number>
  titleOf(block: string): string
  neurons: Answer<NeuronErrors>
  ownError: Answer<BlockErrors>
}

export function useInspection(): Inspection {
  const [runs, result, check, document, catalogue] = [
    useRuns(),
    useResult(),
    useCheck(),
    useDocument(),
    useCatalogue(),
  ]
  const stored = useAnswer(
    () => runs.inspected ?? null,
    ({ id }) => api.getRun({ id }),
  ).answer
  // A new run of the editor's pipeline takes the place of one that was opened from the notebook.
  watch(
    () => result.lastRun?.id,
    () => (runs.inspectedId = null),
  )
  const isOwnRunShown = computed(() => result.score === result.lastRun?.score)
  const run = computed(() => (runs.inspected ? stored.value : isOwnRunShown.value ? result.lastRun : null))
  const score = computed(() => (runs.inspected ? (stored.value?.score ?? null) : result.score))
  const bill = computed(() => (run.value ? run.value.bill : check.bill))
  const subject = computed<Subject | null>(() => {
    if (run.value) return { runId: run.value.id }
    return runs.inspected || result.standing === 'running' ? null : result.subject
  })
  const pipeline = computed(() => (run.value ? run.value.request?.pipeline : document.pipeline))

  const blockIds = computed(() =>
    pipeline.value ? estimateBlocks(pipeline.value, catalogue.declaration) : [],
  )
  const chosen = reactive({ block: '', mlp: 0 })
  const block = computed({
    get: () => (blockIds.value.includes(chosen.block) ? chosen.block : ''),
    set: (id) => (chosen.block = id),
  })
  const mlp = computed({
    get: () => (chosen.mlp < (score.value?.mlps.length ?? 0) ? chosen.mlp : 0),
    set: (index) => (chosen.mlp = index),
  })
  watch(
    () => document.selectedBlock?.id,
    (id) => (chosen.block = id ?? ''),
    { immediate: true },
  )

  const titles = computed(() => pipeline.value && distinctTitles(pipeline.value, catalogue.declaration))
  const titleOf = (id: string): string => titles.value?.get(id) ?? id

  const neurons = useAnswer(
    () => subject.value && { subject: subject.value, mlp: mlp.value, block: block.value || undefined },
    api.neuronErrors,
  )
  const ownError = useAnswer(
    () => (subject.value && block.value ? { subject: subject.value, block: block.value } : null),
    api.blockErrors,
  )
  return { run, score, bill, pipeline, subject, blockIds, block, mlp, titleOf, neurons, ownError }
}
