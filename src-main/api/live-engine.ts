import { watchOwnBlocks, watchPython } from '../own-blocks/index'
import type { ServiceOptions } from '../runtime/services'
import { watchRuns } from '../store/runs'
import { openEngine } from './engine'

/** The engine behind a window: it keeps a worker ready, and tells of what other processes change. */
export function openLiveEngine(options: ServiceOptions = {}): ReturnType<typeof openEngine> {
  const { host, ...engine } = openEngine({ ...options, isLive: true })
  const stopWatching = [
    watchOwnBlocks(host.home, () => host.emit({ type: 'catalogue' })),
    watchPython(() => host.emit({ type: 'python' })),
    watchRuns(host.store, () => host.emit({ type: 'runs' })),
  ]
  host.pool.warm()
  return {
    ...engine,
    host,
    close: () => {
      stopWatching.forEach((stop) => stop())
      engine.close()
    },
  }
}
