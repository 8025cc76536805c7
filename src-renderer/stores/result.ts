import { until } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, nextTick, ref, shallowRef, watch } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { conditionsSchema, type Run, type RunRequest, type Subject } from '#shared/api/runs'
import type { Score } from '#shared/contest/score-types'
import { UserError } from '#shared/errors'
import { api, onEngineEvent } from '../bridge'
import { useCheck } from './check'
import { useCluster } from './cluster'
import { useConditions } from './conditions'
import { useDocument } from './document'
import { useJobs } from './jobs'
import { navigate } from './navigation'
import { oneAtATime } from './one-at-a-time'

interface Scored {
  score: Score
  fingerprint: string | null
  request: RunRequest | null
}

/** `live` is an edit scored from cached values and not stored. `running` covers the MLPs finished so far. */
export type Standing = 'none' | 'running' | 'stored' | 'live' | 'out-of-date'

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b)

/** The document's score: its last run, kept current by rescoring wherever that takes only a moment. */
export const useResult = defineStore('result', () => {
  const document = useDocument()
  const conditions = useConditions()
  const check = useCheck()
  const jobs = useJobs()
  const cluster = useCluster()
  /** This document's latest stored run, and the run that was shown before it. */
  const lastRun = shallowRef<Run | null>(null)
  const earlierRun = shallowRef<Run | null>(null)
  const live = shallowRef<Scored | null>(null)
  const isRescoring = ref(false)
  /** This document's jobs whose runs have not been collected. */
  const jobIds = ref<number[]>([])
  /** Stored with the next run. */
  const hypothesis = ref('')

  const request = computed<RunRequest>(() => ({ ...conditions.current, pipeline: document.pipeline }))
  const ownJobs = computed(() => jobIds.value.flatMap((id) => jobs.find('run', id) ?? []))
  /** The job to follow: the one under way, or else the last if it failed. */
  const job = computed(() => {
    const last = ownJobs.value.at(-1)
    return ownJobs.value.find((job) => !hasEnded(job)) ?? (last?.state === 'stopped' ? undefined : last)
  })
  const partial = computed(() => (job.value?.state === 'failed' ? undefined : job.value?.result?.score))

  function isCurrent(scored: Scored | null): boolean {
    if (!scored?.request || scored.fingerprint !== check.fingerprint) return false
    return isSame(conditionsSchema.parse(scored.request), conditions.current)
  }

  const shown = computed(() => (isCurrent(lastRun.value) ? lastRun.value : (live.value ?? lastRun.value)))
  const score = computed(() => partial.value ?? shown.value?.score ?? null)
  /** The run before what is shown, if it was scored on the same MLPs. */
  const previous = computed(() => {
    const isStored = !partial.value && shown.value === lastRun.value
    const run = (isStored ? null : lastRun.value) ?? earlierRun.value
    const suite = partial.value ? conditions.current.suite : shown.value?.request?.suite
    return run && isSame(run.request?.suite, suite) ? run : null
  })
  /** What is shown, as `neuronErrors` and `blockErrors` take it. */
  const subject = computed<Subject | null>(() => {
    if (!shown.value) return null
    return shown.value === lastRun.value ? { runId: lastRun.value.id } : { request: shown.value.request! }
  })
  const standing = computed<Standing>((before) => {
    if (partial.value) return 'running'
    if (!shown.value) return 'none'
    if (isCurrent(shown.value)) return shown.value === lastRun.value ? 'stored' : 'live'
    // A drag would otherwise flicker between live and out of date.
    return before === 'live' && (check.isPending || isRescoring.value) ? 'live' : 'out-of-date'
  })

  const rescore = oneAtATime(async () => {
    if (check.blocked || isCurrent(shown.value) || !(lastRun.value ?? earlierRun.value)) return
    const [asked, documentId] = [request.value, document.id]
    // A failure here leaves the score marked out of date, and a run then reports it in full.
    const answer = await api.rescore(asked).catch(() => null)
    if (answer?.state === 'scored' && documentId === document.id) live.value = { ...answer, request: asked }
  })

  function showRun(run: Run | null): void {
    if (run?.id !== lastRun.value?.id) earlierRun.value = lastRun.value ?? earlierRun.value
    lastRun.value = run
    if (run) document.runId = run.id
    live.value = null
  }

  async function refreshScore(): Promise<void> {
    isRescoring.value = true
    await rescore()
    isRescoring.value = false
  }

  async function run(): Promise<void> {
    await nextTick()
    await until(() => check.isPending).toBe(false)
    if (check.blocked) throw new UserError(check.blocked)
    const id = await jobs.start('startRun', {
      ...request.value,
      queue: cluster.queue,
      parentId: lastRun.value?.id ?? null,
      hypothesis: hypothesis.value,
    })
    jobIds.value.push(id)
    hypothesis.value = ''
  }

  /** Opens a run in the editor, with the pipeline, the MLPs and the truth that made it. */
  function openRun(opened: Run): void {
    if (!opened.request) throw new UserError('This run was not made from a pipeline, so it cannot be edited.')
    document.open(opened.request.pipeline)
    conditions.set(opened.request)
    showRun(opened)
    navigate('build')
  }

  /** The run may have been renamed or deleted. */
  async function reload(): Promise<void> {
    const id = document.runId
    const stored = id === null ? null : await api.getRun({ id }).catch(() => null)
    if (id === document.runId) lastRun.value = stored
  }

  async function collect(jobId: number, runId: number): Promise<void> {
    const stored = await api.getRun({ id: runId })
    if (!ownJobs.value.some(({ id }) => id === jobId)) return
    showRun(stored)
    jobIds.value = ownJobs.value.map(({ id }) => id).filter((id) => id > jobId)
    await refreshScore()
  }

  watch(
    () => ownJobs.value.findLast(({ state }) => state === 'done'),
    (done) => done?.result?.runId && collect(done.id, done.result.runId),
  )
  watch(
    () => document.id,
    () => {
      showRun(null)
      jobIds.value = []
    },
    { flush: 'sync' },
  )
  watch(() => document.id, reload)
  watch([() => check.fingerprint, () => conditions.current, () => document.id], refreshScore)
  onEngineEvent((event) => event.type === 'runs' && reload())

  return {
    ...{ request, score, standing, previous, subject, lastRun, job, hypothesis },
    ...{ run, openRun, reload },
  }
})
