import { watchOwnBlocks } from '../own-blocks/index'
import type { ServiceOptions } from '../runtime/services'
import { watchRuns } from '../store/runs'
import { openEngine, type Engine } from './engine'

/** The engine behind a window: it keeps a worker ready, and tells of what other processes change. */
export function openLiveEngine(options: ServiceOptions = {}): Engine {
  const { host, ...engine } = openEngine({ ...options, isLive: true })
  const stopWatching = [
    watchOwnBlocks(host.home, () => host.emit({ type: 'catalogue' })),
    watchRuns(host.store, () => host.emit({ type: 'runs' })),
  ]
  host.pool.warm()
  return {
    ...engine,
    close: () => {
      stopWatching.forEach((stop) => stop())
      engine.close()
    },
  }
}
