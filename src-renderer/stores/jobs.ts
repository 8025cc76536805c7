import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import { hasEnded, type Job, type JobKind, type JobOf } from '#shared/api/jobs'
import { api, onConnection, onEngineEvent } from '../bridge'

/** The engine's queue, kept up to date. */
export const useJobs = defineStore('jobs', () => {
  /** Oldest first. */
  const all = shallowRef<Job[]>([])
  const waiting = computed(() => all.value.filter((job) => !hasEnded(job)))
  /** The job that Stop would stop. */
  const current = computed(() => waiting.value.at(0))

  function put(job: Job): void {
    const index = all.value.findIndex(({ id }) => id === job.id)
    all.value = index < 0 ? [...all.value, job] : all.value.with(index, job)
  }

  async function refresh(): Promise<void> {
    all.value = await api.listJobs({})
  }

  function find<Kind extends JobKind>(kind: Kind, id: number | null | undefined): JobOf<Kind> | undefined {
    return all.value.find((job) => job.id === id && job.kind === kind) as JobOf<Kind> | undefined
  }

  /** The newest job of a kind, in any state. A screen that shows it follows a retry too. */
  function latest<Kind extends JobKind>(kind: Kind): JobOf<Kind> | undefined {
    return all.value.findLast((job) => job.kind === kind) as JobOf<Kind> | undefined
  }

  async function stop(id: number): Promise<void> {
    await api.stopJob({ id })
  }

  /** Gives the new job, which takes the old one's place. */
  async function retry(id: number): Promise<Job> {
    const job = await api.retryJob({ id })
    all.value = all.value.filter((other) => other.id !== id)
    return job
  }

  async function clearEnded(): Promise<void> {
    await api.clearEndedJobs({})
    await refresh()
  }

  onEngineEvent((event) => event.type === 'job' && put(event.job))
  onConnection((state) => state === 'restored' && refresh())

  return { all, waiting, current, refresh, find, latest, stop, retry, clearEnded }
})
