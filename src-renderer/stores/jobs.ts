import { defineStore } from 'pinia'
import { computed, nextTick, shallowRef } from 'vue'
import type { Input, MethodName } from '#shared/api'
import { hasEnded, type Job, type JobKind, type JobOf } from '#shared/api/jobs'
import { api, onConnection, onEngineEvent } from '../bridge'
import { refuseRedFields } from '../components/faults'
import { useCluster } from './cluster'
import { useDocument } from './document'
import { flushOutbox } from './outbox'
import { toast } from './toasts'

type Starter = Extract<MethodName, `start${string}`>

interface Starting {
  /** What makes two starts the same job, where that is less than the whole input. */
  sameAs?: unknown
  /** The screen starts it by itself, so no field holds it up. */
  isUnasked?: boolean
}

/** The engine's queue, kept up to date. Its jobs and their results outlive a reload and a restart. */
export const useJobs = defineStore('jobs', () => {
  const cluster = useCluster()
  /** Oldest first. */
  const all = shallowRef<Job[]>([])
  const waiting = computed(() => all.value.filter((job) => !hasEnded(job)))
  /** The job that Stop would stop. */
  const current = computed(() => waiting.value.at(0))
  /** What this page has asked for: the job's id, or null until the engine has answered. */
  const asked = new Map<string, number | null>()

  function put(job: Job): void {
    const index = all.value.findIndex(({ id }) => id === job.id)
    const old = all.value[index] as Job | undefined
    // Progress brings the result so far each time, and the same one again must not redraw its charts.
    if (old && JSON.stringify(job.result) === JSON.stringify(old.result)) job.result = old.result
    all.value = old ? all.value.with(index, job) : [...all.value, job]
    if (job.state === 'failed' && old?.state !== 'failed') offerRetry([job])
  }

  function offerRetry(failed: Job[]): void {
    const run = (): Promise<unknown> => Promise.all(failed.map(({ id }) => retry(id)))
    const which = failed.length > 1 ? `${failed.length} jobs` : failed[0].title
    toast(`${which} failed. ${failed[0].error}`, { tone: 'danger', action: { title: 'Retry', run } })
  }

  async function refresh(): Promise<void> {
    const unfinished = new Set(waiting.value.map(({ id }) => id))
    all.value = await api.listJobs({})
    const failed = all.value.filter(({ id, state }) => state === 'failed' && unfinished.has(id))
    if (failed.length > 0) offerRetry(failed)
  }

  /** Oldest first, whoever started them. One that did not finish is left out once it is cleared or tried again. */
  function ofKind<Kind extends JobKind>(kind: Kind): JobOf<Kind>[] {
    const kept = all.value.filter(({ state, isCleared }) => state === 'done' || !isCleared)
    return kept.filter((job) => job.kind === kind) as JobOf<Kind>[]
  }

  /** Those that were started from the pipeline in the editor. */
  function own<Kind extends JobKind>(kind: Kind): JobOf<Kind>[] {
    return ofKind(kind).filter(({ owner }) => owner === useDocument().id)
  }

  /** It follows a job through its retries. */
  function find<Kind extends JobKind>(kind: Kind, id: number | undefined): JobOf<Kind> | undefined {
    const again = all.value.find(({ retryOf }) => retryOf === id)
    return again ? find(kind, again.id) : ofKind(kind).find((job) => job.id === id)
  }

  function latest<Kind extends JobKind>(kind: Kind): JobOf<Kind> | undefined {
    return ofKind(kind).at(-1)
  }

  /**
   * The one way to start a job, where "Computed by" says. It throws while a field is red. It gives the job's
   * id, or undefined where the same job is already in the queue.
   */
  async function start<Name extends Starter>(
    method: Name,
    input: Input<Name>,
    { sameAs = input, isUnasked }: Starting = {},
  ): Promise<number | undefined> {
    const document = useDocument()
    const { opening, id: before } = document
    // A field that was left just now turns red only then.
    await nextTick()
    if (!isUnasked) refuseRedFields()
    const key = JSON.stringify([method, before, sameAs])
    const isWaiting = (id: number | null): boolean => waiting.value.some((job) => job.id === id)
    for (const [other, id] of asked) if (id !== null && !isWaiting(id)) asked.delete(other)
    if (asked.has(key)) {
      if (!isUnasked) toast('That is already in the queue.')
      return undefined
    }
    asked.set(key, null)
    try {
      // The engine files the job under the draft, which must be stored first and may get a new id then.
      await flushOutbox()
      const owner = opening === document.opening ? document.id : before
      const { id } = (await api[method]({ ...input, owner, queue: cluster.queue } as never)) as Job
      asked.set(key, id)
      return id
    } finally {
      if (asked.get(key) === null) asked.delete(key)
    }
  }

  async function stop(id: number): Promise<void> {
    await api.stopJob({ id })
  }

  /** A new job takes the place of one that failed or was stopped. */
  async function retry(id: number): Promise<void> {
    await api.retryJob({ id, queue: cluster.queue })
  }

  async function clearEnded(): Promise<void> {
    await api.clearEndedJobs({})
  }

  onEngineEvent((event) => event.type === 'job' && put(event.job))
  onConnection((state) => state === 'restored' && refresh())

  return { all, waiting, current, refresh, ofKind, own, find, latest, start, stop, retry, clearEnded }
})
