import type { EngineEvent } from '#shared/api'
import { offerArraysOf } from '../store/arrays'
import { homeFolder, openStore, type Store } from '../store/store'
import { ValueCache } from './evaluation/cache'
import { GpuJudge } from './gpu-judge'
import type { WorkerProcess } from './pool/launch'
import { Pool } from './pool/pool'
import type { TaskRunner } from './tasks/index'

/** What every piece of engine work is given. Nothing is opened or started until it is used. */
export interface Services {
  home: string
  store: Store
  cache: ValueCache
  /** This machine's workers. */
  pool: Pool
  /** Where the tasks of long work go: the pool, or a cluster. */
  runner: TaskRunner
  gpu: GpuJudge
  emit(event: EngineEvent): void
  close(): void
}

export interface ServiceOptions {
  home?: string
  launchWorker?: () => WorkerProcess
  /** How many cores to use. All by default. */
  cores?: number
}

export function createServices(
  { home = homeFolder(), launchWorker, cores }: ServiceOptions = {},
  emit: Services['emit'] = () => {},
): Services {
  const store = openStore(home)
  const withdrawArrays = offerArraysOf(store)
  const cache = new ValueCache(home)
  const pool = new Pool(launchWorker, cores)
  return {
    home,
    store,
    cache,
    pool,
    runner: pool,
    gpu: new GpuJudge(pool, cache, (message) => emit({ type: 'notice', message })),
    emit,
    close: () => {
      pool.close()
      withdrawArrays()
      store.close()
      cache.close()
    },
  }
}
