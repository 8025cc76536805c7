import { setMaxListeners } from 'node:events'
import { availableParallelism } from 'node:os'
import { withQueue } from '../cluster/with-queue'
import type { Watcher } from '../engine/jobs'
import type { Services } from '../engine/services'
import { ProgressBar } from './progress'

const interruption = new AbortController()
export const interrupted = interruption.signal
setMaxListeners(0, interrupted)

/** Gives a command the store, the workers and a progress bar, makes Ctrl+C stop it, and cleans up after it. */
export async function withServices<Result>(
  work: (services: Services, watcher: Watcher) => Result | Promise<Result>,
  { queue, cores }: { queue?: string; cores?: number } = {},
): Promise<Result> {
  const { createServices } = await import('../engine/services')
  const services = createServices({ cores: cores && Math.min(cores, availableParallelism()) })
  const bar = new ProgressBar()
  const stop = (): void => interruption.abort()
  process.once('SIGINT', stop).once('SIGTERM', stop)
  try {
    const watcher: Watcher = { signal: interrupted, progress: (progress) => bar.show(progress) }
    return await withQueue(services, queue, watcher, (queued) => work(queued, watcher))
  } finally {
    process.off('SIGINT', stop).off('SIGTERM', stop)
    bar.clear()
    services.close()
  }
}
