import { defineStore } from 'pinia'
import { computed, nextTick, ref, shallowRef, watch } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import type { PythonFiles } from '#shared/api/python'
import { formatPercent } from '#shared/format'
import { hasPython } from '#shared/pipeline/python'
import { api, onEngineEvent } from '../bridge'
import { useCatalogue } from './catalogue'
import { useCheck } from './check'
import { useConditions } from './conditions'
import { useDocument } from './document'
import { useJobs } from './jobs'
import { navigate } from './navigation'
import { oneAtATime } from './one-at-a-time'
import { useResult } from './result'
import { attempt, dismiss, toast, toasts } from './toasts'

/** Enough for a range, and few enough to follow each save. A run then finds them cached. */
const MEASURED_MLPS = 3
const OFFER = 'Run it'

/** The document's Python estimators. They run on a click, or when the user saves one, and never on opening. */
export const usePython = defineStore('python', () => {
  const [catalogue, check, conditions, document] = [
    useCatalogue(),
    useCheck(),
    useConditions(),
    useDocument(),
  ]
  const [jobs, result] = [useJobs(), useResult()]
  const files = shallowRef<PythonFiles[]>([])
  /** Since this document was opened, the last code seen at each path. */
  const seen = new Map<string, string>()
  /** How often the user has picked a file or asked for a check. Each brings the lines into view. */
  const asked = ref(0)
  let followed: { id: number; name: string } | undefined

  const isUsed = computed(() => hasPython(document.pipeline))
  const measuring = computed(() => jobs.own('measure').at(-1))
  const rehearsing = computed(() => jobs.own('rehearse').at(-1))
  const isThisRound = (round: object | undefined): boolean =>
    JSON.stringify(round) === JSON.stringify(conditions.round)
  /** Of the files as they are now, since its lines would be wrong for any others. */
  const measured = computed(() =>
    jobs
      .own('measure')
      .flatMap(({ result }) => (isThisRound(result?.round) ? result!.estimators : []))
      .filter(({ block, digest }) => files.value.some((one) => one.block === block && one.digest === digest)),
  )
  const rehearsal = computed(() => {
    const last = rehearsing.value?.result
    return last && last.fingerprint === check.fingerprint && isThisRound(last.round) ? last : undefined
  })

  const request = computed(() => ({ pipeline: document.pipeline, suite: conditions.current.suite }))

  async function measure(isUnasked = false): Promise<number | undefined> {
    const earlier = measuring.value
    if (isUnasked && earlier && !hasEnded(earlier)) await jobs.stop(earlier.id)
    const input = { ...request.value, mostMlps: MEASURED_MLPS }
    return jobs.start('startMeasure', input, {
      isUnasked,
      sameAs: [input, files.value.map(({ digest }) => digest)],
    })
  }

  async function rehearse(how: { asExport: boolean; install?: boolean }): Promise<void> {
    await jobs.start('startRehearse', { ...request.value, ...how })
    asked.value++
    navigate('build')
  }

  const refresh = oneAtATime(async () => {
    const { opening, pipeline } = document
    const read = hasPython(pipeline) ? await api.pythonFiles({ pipeline }).catch(() => []) : []
    if (opening !== document.opening) return
    files.value = read
    // Its code alone counts, or one that writes a file of its own would start itself without end.
    const live = pipeline.code ? [] : read.filter(({ mayRun }) => mayRun)
    const saved = live.find(({ path, codeDigest }) => (seen.get(path) ?? codeDigest) !== codeDigest)
    for (const { path, codeDigest } of live) seen.set(path, codeDigest)
    const id = saved && (await attempt(() => measure(true)))
    if (id) followed = { id, name: saved.texts[0].file }
  })

  /** The user has just named a file, which lets it run. */
  async function picked(): Promise<void> {
    asked.value++
    await nextTick()
    await Promise.all([refresh(), check.refresh()])
    if (!check.blocked && (await api.findHarness({}))) await measure()
  }

  function offerRun(): void {
    const { id, result: measurement } = measuring.value ?? {}
    if (!measurement || followed === undefined || id !== followed.id) return
    const failure = measurement.estimators.flatMap(({ mlps }) => mlps).find((mlp) => mlp.failure)?.failure
    toasts.filter(({ action }) => action?.title === OFFER).forEach(dismiss)
    if (failure) toast(`${followed.name} was saved, and fails: ${failure.message}.`, { tone: 'danger' })
    else
      toast(
        `${followed.name} was saved, and takes ${formatPercent(measurement.bill.utilization)} of the budget.`,
        {
          action: { title: OFFER, run: result.run },
        },
      )
    followed = undefined
  }

  watch(
    () => document.opening,
    () => seen.clear(),
    { flush: 'sync' },
  )
  watch([() => check.subject, () => document.opening, () => catalogue.contents], refresh, { immediate: true })
  watch(() => measuring.value?.state, offerRun)
  // Any job may have measured it.
  watch(
    () => jobs.waiting.map(({ id }) => id).join(),
    () => isUsed.value && check.refresh(),
  )
  onEngineEvent(
    (event) => event.type === 'python' && isUsed.value && Promise.all([refresh(), check.refresh()]),
  )

  return { files, asked, isUsed, measuring, rehearsing, measured, rehearsal, measure, rehearse, picked }
})
