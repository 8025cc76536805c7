import { defineStore } from 'pinia'
import { computed, shallowReactive, shallowRef } from 'vue'
import type { Input, MethodName } from '#shared/api'
import { hasEnded, type Job, type JobKind, type JobOf } from '#shared/api/jobs'
import { UserError } from '#shared/errors'
import { api, isDesktop, onConnection, onEngineEvent } from '../bridge'
import { toast } from './toasts'

type Starter = Extract<MethodName, `start${string}`>

/** The engine's queue, kept up to date. Its jobs outlive an engine that dies, as failures to try again. */
export const useJobs = defineStore('jobs', () => {
  /** Oldest first. */
  const all = shallowRef<Job[]>([])
  const waiting = computed(() => all.value.filter((job) => !hasEnded(job)))
  /** The job that Stop would stop. */
  const current = computed(() => waiting.value.at(0))
  /** The call that started each job, for an engine that has never heard of it. */
  const calls = new Map<number, () => Promise<Job>>()
  const retriedAs = shallowReactive(new Map<number, number>())
  let ofDeadEngines = new Set<number>()

  function put(job: Job): void {
    const index = all.value.findIndex(({ id }) => id === job.id)
    // Progress brings the result so far each time, and the same one again must not redraw its charts.
    if (index >= 0 && JSON.stringify(job.result) === JSON.stringify(all.value[index].result))
      job.result = all.value[index].result
    all.value = index < 0 ? [...all.value, job] : all.value.with(index, job)
    if (job.state === 'failed') offerRetry(`${job.title} failed. ${job.error}`, [job])
  }

  function offerRetry(message: string, failed: Job[]): void {
    const run = (): Promise<unknown> => Promise.all(failed.map(({ id }) => retry(id)))
    toast(message, { tone: 'danger', action: { title: 'Retry', run } })
  }

  async function refresh(): Promise<void> {
    all.value = await api.listJobs({})
  }

  /** It follows a job through its retries. */
  function find<Kind extends JobKind>(kind: Kind, id: number | undefined): JobOf<Kind> | undefined {
    if (retriedAs.has(id!)) return find(kind, retriedAs.get(id!))
    return all.value.find((job) => job.id === id && job.kind === kind) as JobOf<Kind> | undefined
  }

  /** The newest job of a kind, in any state. */
  function latest<Kind extends JobKind>(kind: Kind): JobOf<Kind> | undefined {
    return all.value.findLast((job) => job.kind === kind) as JobOf<Kind> | undefined
  }

  /** Queues a job, and gives its id. */
  async function start<Name extends Starter>(method: Name, input: Input<Name>): Promise<number> {
    const call = (): Promise<Job> => api[method](input) as Promise<Job>
    const { id } = await call()
    calls.set(id, call)
    return id
  }

  async function stop(id: number): Promise<void> {
    await api.stopJob({ id })
  }

  /** A new job takes the place of one that failed or was stopped. */
  async function retry(id: number): Promise<void> {
    if (retriedAs.has(id)) return
    const call = calls.get(id)
    if (ofDeadEngines.has(id) && !call)
      throw new UserError('That job began before this page was loaded. Start it again from its screen.')
    const again = await (ofDeadEngines.has(id) ? call!() : api.retryJob({ id }))
    if (call) calls.set(again.id, call)
    retriedAs.set(id, again.id)
    all.value = all.value.filter((other) => other.id !== id)
  }

  async function clearEnded(): Promise<void> {
    await api.clearEndedJobs({})
    all.value = waiting.value
  }

  function failUnfinished(): void {
    const [lost, error] = [waiting.value, 'The engine ended unexpectedly, and has started again.']
    ofDeadEngines = new Set(all.value.map(({ id }) => id))
    all.value = all.value.map((job) => (hasEnded(job) ? job : { ...job, state: 'failed', error }))
    if (lost.length > 0)
      offerRetry(`${lost.length > 1 ? `${lost.length} jobs` : lost[0].title} failed. ${error}`, lost)
  }

  onEngineEvent((event) => event.type === 'job' && put(event.job))
  onConnection((state) => {
    if (state === 'restarted') failUnfinished()
    // A browser only ever finds the same engine again, whose jobs went on meanwhile.
    else if (state === 'restored' && !isDesktop) void refresh()
  })

  return { all, waiting, current, refresh, find, latest, start, stop, retry, clearEnded }
})
