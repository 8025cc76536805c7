import { computed, reactive, ref } from 'vue'
import type { JobOf } from '#shared/api/jobs'
import { pathOf, type ParameterRef } from '#shared/api/method'
import { useJobs } from '../../stores/jobs'

type Kind = 'fit' | 'train'

interface Tunings<Of extends Kind> {
  /** Null follows the newest, and prefers one that the open pipeline started. */
  chosenId: number | null
  shown: JobOf<Of> | undefined
  /** Whether that was started from the open document. */
  isOwn: boolean
  /** Newest first. */
  earlier: { id: number; createdAt: string; pipeline: string; title: string }[]
}

/** A few parameters by name, and more by their blocks. */
const titleOf = (values: readonly ParameterRef[]): string =>
  (values.length > 3 ? [...new Set(values.map(({ block }) => block))] : values.map(pathOf)).join(', ')

/** The fits or the trainings, which are kept as their jobs' results. */
export function useTunings<Of extends Kind>(kind: Of): Tunings<Of> {
  const jobs = useJobs()
  const chosenId = ref<number | null>(null)
  const shown = computed(
    () => jobs.find(kind, chosenId.value ?? undefined) ?? jobs.own(kind).at(-1) ?? jobs.latest(kind),
  )
  const isOwn = computed(() => jobs.own(kind).some((job) => job === shown.value))
  const earlier = computed(() =>
    jobs
      .ofKind<Kind>(kind)
      .toReversed()
      .flatMap(({ id, createdAt, result }) =>
        result ? { id, createdAt, pipeline: result.pipeline.name, title: titleOf(result.values) } : [],
      ),
  )
  return reactive({ chosenId, shown, isOwn, earlier }) as Tunings<Of>
}
