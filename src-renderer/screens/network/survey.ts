import { computed, onScopeDispose, ref, shallowRef, watch, type Ref } from 'vue'
import { hasEnded, type JobOf } from '#shared/api/jobs'
import type { NetworkSurvey } from '#shared/api/network'
import { rounds, type Shape } from '#shared/contest/rounds'

import { onConnection } from '../../bridge'
import { mlpCount as countOf } from '../../frame/labels'
import { useIsShown } from '../../stores/answer'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { oneAtATime } from '../../stores/one-at-a-time'
import { useSetting } from '../../stores/settings'

const USUAL_SAMPLES = 32_768
const MOST_MLPS_LISTED = 100

const workOf = ({ width, depth }: Shape, samples: number): number => width ** 2 * depth * samples

interface Surveying {
  mlp: Ref<number>
  mlpCount: Readonly<Ref<number>>
  samples: Ref<number>
  survey: Readonly<Ref<NetworkSurvey | null>>
  job: Readonly<Ref<JobOf<'survey'> | undefined>>
  /** What is shown is not what is chosen, and sampling it would take more than seconds. */
  needsAsking: Readonly<Ref<boolean>>
  start(): Promise<void>
}

/** The survey of the chosen MLP under the pipeline in the editor. A quick one starts by itself. */
export function useSurvey(): Surveying {
  const [conditions, document, check, jobs, isShown] = [
    useConditions(),
    useDocument(),
    useCheck(),
    useJobs(),
    useIsShown(),
  ]
  const samples = useSetting('network.samples', USUAL_SAMPLES)
  const mlpCount = computed(() =>
    Math.min(MOST_MLPS_LISTED, countOf(conditions.current.suite.mlps) ?? Infinity),
  )
  const chosenMlp = ref(0)
  const mlp = computed({
    get: () => (chosenMlp.value < mlpCount.value ? chosenMlp.value : 0),
    set: (index) => (chosenMlp.value = index),
  })
  const choice = computed(() => {
    const { suite, backend } = conditions.current
    return { suite, backend, mlp: mlp.value, samples: samples.value }
  })
  const key = computed(() => JSON.stringify([choice.value, check.subject]))
  const askedKey = ref('')
  const isQuick = computed(
    () =>
      conditions.round.depth <= rounds.phase1.depth &&
      workOf(conditions.round, samples.value) <= workOf(rounds.phase1, USUAL_SAMPLES),
  )
  /** This page's own. Another window's survey is of another pipeline. */
  const jobId = ref<number>()
  const job = computed(() => jobs.find('survey', jobId.value))
  const survey = shallowRef<NetworkSurvey | null>(null)

  const start = oneAtATime(async () => {
    if (key.value === askedKey.value) return
    if (job.value && !hasEnded(job.value)) await jobs.stop(job.value.id)
    const asked = key.value
    const request = { ...choice.value, pipeline: document.pipeline }
    jobId.value = (await jobs.start('startSurvey', request, { isUnasked: isQuick.value })) ?? jobId.value
    askedKey.value = asked
  })

  watch(
    () => job.value?.result,
    (result) => result && (survey.value = result),
  )
  watch([key, askedKey, isShown], () => isShown.value && isQuick.value && start(), {
    immediate: true,
  })
  // An engine that has started again no longer has the samples of each neuron.
  onScopeDispose(onConnection((state) => state === 'restored' && (askedKey.value = '')))

  return {
    mlp,
    mlpCount,
    samples,
    survey,
    job,
    start,
    needsAsking: computed(() => !isQuick.value && key.value !== askedKey.value),
  }
}
