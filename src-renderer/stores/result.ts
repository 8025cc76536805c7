import { until } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, nextTick, ref, shallowRef, watch } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { conditionsSchema, type Run, type RunRequest, type Subject } from '#shared/api/runs'
import type { Score } from '#shared/contest/score-types'
import { UserError } from '#shared/errors'
import { api, onConnection, onEngineEvent } from '../bridge'
import { useCheck } from './check'
import { useConditions } from './conditions'
import { useDocument } from './document'
import { useJobs } from './jobs'
import { navigate } from './navigation'
import { oneAtATime } from './one-at-a-time'
import { toast } from './toasts'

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
  /** This document's latest stored run, and the run that was shown before it. */
  const lastRun = shallowRef<Run | null>(null)
  const earlierRun = shallowRef<Run | null>(null)
  const live = shallowRef<Scored | null>(null)
  const isRescoring = ref(false)
  /** The run that `lastRun` was last read for, which may since have been deleted. */
  const loadedId = ref<number | null>(null)
  /** Stored with the next run. */
  const hypothesis = document.field<string>('hypothesis', '')

  const request = computed<RunRequest>(() => ({ ...conditions.current, pipeline: document.pipeline }))
  const ownJobs = computed(() => jobs.own('run').filter(({ method }) => method === 'startRun'))
  /** The job to follow: the one under way, or else the last if it failed or its run is still to be read. */
  const job = computed(() => {
    const last = ownJobs.value.at(-1)
    const isNews =
      last?.state === 'failed' ? !last.isCleared : (last?.result?.runId ?? 0) > (loadedId.value ?? 0)
    return ownJobs.value.find((job) => !hasEnded(job)) ?? (isNews ? last : undefined)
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
    const [asked, opening] = [request.value, document.opening]
    // A failure here leaves the score marked out of date, and a run then reports it in full.
    const answer = await api.rescore(asked).catch(() => null)
    if (answer?.state === 'scored' && opening === document.opening) live.value = { ...answer, request: asked }
  })

  function showRun(run: Run | null): void {
    if (run?.id !== lastRun.value?.id) earlierRun.value = lastRun.value ?? earlierRun.value
    lastRun.value = run
    loadedId.value = run?.id ?? null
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
    const [asked, typed, opening] = [request.value, hypothesis.value, document.opening]
    const id = await jobs.start('startRun', { ...asked, hypothesis: typed }, { sameAs: asked })
    if (id && opening === document.opening && hypothesis.value === typed) hypothesis.value = ''
  }

  /** Opens a run in the editor, with the pipeline, the MLPs and the truth that made it. */
  async function openRun(opened: Run): Promise<void> {
    const { pipeline, doubt } = await api.pipelineOfRun({ id: opened.id })
    const open = (run: Run | null): void => {
      document.begin(pipeline, { runId: run?.id })
      conditions.set(opened.request!)
      if (run) showRun(run)
      navigate('build')
    }
    if (doubt)
      toast(doubt, { tone: 'danger', action: { title: 'Open its pipeline alone', run: () => open(null) } })
    else open(opened)
  }

  /** The run may be a new one, or have been renamed or deleted. */
  async function reload(): Promise<void> {
    const id = document.runId
    const stored = id === null ? null : await api.getRun({ id }).catch(() => null)
    if (id !== document.runId) return
    if (stored && id !== loadedId.value) showRun(stored)
    lastRun.value = stored
    loadedId.value = id
    void refreshScore()
  }

  watch(
    () => ownJobs.value.findLast(({ state }) => state === 'done')?.result?.runId,
    (id) => id && document.reachRun(id),
    { immediate: true },
  )
  watch(
    () => document.opening,
    () => showRun(null),
    { flush: 'sync' },
  )
  watch([() => document.opening, () => document.runId], reload)
  watch([() => check.fingerprint, () => conditions.current], refreshScore)
  onEngineEvent((event) => event.type === 'runs' && reload())
  onConnection((state) => state === 'restored' && reload())

  return {
    ...{ request, score, standing, previous, subject, lastRun, job, hypothesis },
    ...{ run, openRun, reload },
  }
})
