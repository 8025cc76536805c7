import { computed, reactive, ref, watch } from 'vue'
import type { JobOf } from '#shared/api/jobs'
import type { Studies, StudyKind } from '#shared/api/studies'
import { describeMlps } from '#shared/contest/suite'
import { onEngineEvent } from '../../bridge'
import type { Source } from '../../charts/figure'
import { roundTitle } from '../../frame/labels'
import { useAnswer } from '../../stores/answer'
import { useJobs } from '../../stores/jobs'

export interface StudyList<Kind extends StudyKind> {
  /** The open pipeline's latest, so that another window's does not take its place, or else anyone's. */
  job: JobOf<Kind> | undefined
  /** Newest first. */
  stored: Studies[Kind][]
  /** Null follows the latest. */
  chosenId: number | null
  /** The chosen one, or else the latest, finished or not. */
  shown: Studies[Kind] | null
  /** Whether that was started from the open document. */
  isOwn: boolean
}

export function useStudies<Kind extends StudyKind>(
  kind: Kind,
  list: () => Promise<Studies[Kind][]>,
): StudyList<Kind> {
  const jobs = useJobs()
  const job = computed(() => jobs.own(kind).at(-1) ?? jobs.latest(kind))
  const resultOf = (each?: JobOf<Kind>): Studies[Kind] | undefined =>
    (each?.result ?? undefined) as Studies[Kind] | undefined

  const changes = ref(0)
  // A study gains `code` once the file of one of its blocks changes.
  onEngineEvent(({ type }) => (type === 'runs' || type === 'catalogue') && changes.value++)
  watch(
    () => jobs.ofKind(kind).findLast(({ state }) => state === 'done')?.id,
    () => changes.value++,
  )
  const { answer, isPending } = useAnswer(() => changes.value, list)
  const stored = computed(() => answer.value ?? [])

  const chosenId = ref<number | null>(null)
  const shown = computed(() => {
    const withId = (wanted?: number | null): Studies[Kind] | undefined =>
      stored.value.find(({ id }) => id === wanted)
    const latest = resultOf(job.value)
    const isUnlisted = job.value && (job.value.state !== 'done' || isPending.value)
    return withId(chosenId.value) ?? withId(latest?.id) ?? (isUnlisted ? latest : stored.value.at(0)) ?? null
  })
  const isOwn = computed(() =>
    jobs.own(kind).some((each) => resultOf(each)?.createdAt === shown.value?.createdAt),
  )
  return reactive({ job, stored, chosenId, shown, isOwn }) as StudyList<Kind>
}

/** What a saved chart says of it. */
export function sourceOf({ request, roundLabel }: Studies[StudyKind]): Source {
  return {
    Pipeline: request.pipeline.name,
    Round: roundTitle(roundLabel),
    Suite: describeMlps(request.suite.mlps),
  }
}
