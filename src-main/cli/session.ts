import { setMaxListeners } from 'node:events'
import { availableParallelism } from 'node:os'
import type { Started } from '#shared/api/job'
import type { Engine, EngineOptions } from '../api/engine'
import { withQueue } from '../runtime/cluster/with-queue'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { ProgressBar } from './progress'

const interruption = new AbortController()
export const interrupted = interruption.signal
setMaxListeners(0, interrupted)

/** Gives a command the store, the workers and a progress bar, makes Ctrl+C stop it, and cleans up after it. */
export async function withServices<Result>(
  work: (services: Services, watcher: Watcher) => Result | Promise<Result>,
  { queue, cores }: { queue?: string; cores?: number } = {},
): Promise<Result> {
  const { createServices } = await import('../runtime/services')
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

export interface Session extends Pick<Engine, 'call'> {
  /** Follows a job with the progress bar, until it ends or Ctrl+C, which stops it unless `stop` says otherwise. */
  finish<Result>(started: Promise<Started<string, Result>>, stop?: () => void): Promise<Result>
}

/** Gives a command the API, and cleans up after it. */
export async function withEngine<Result>(
  work: (session: Session) => Promise<Result>,
  { cores }: Pick<EngineOptions, 'cores'> = {},
): Promise<Result> {
  const { openEngine } = await import('../api/engine')
  const engine = openEngine({ cores: cores && Math.min(cores, availableParallelism()) })
  engine.subscribe((event) => event.type === 'notice' && console.error(`warning: ${event.message}`))
  const finish: Session['finish'] = async (started, stop = () => interruption.abort()) => {
    const bar = new ProgressBar()
    process.once('SIGINT', stop).once('SIGTERM', stop)
    try {
      return await engine.finish(started, {
        signal: interrupted,
        onProgress: (progress) => bar.show(progress),
      })
    } finally {
      process.off('SIGINT', stop).off('SIGTERM', stop)
      bar.clear()
    }
  }
  try {
    return await work({ call: engine.call, finish })
  } finally {
    engine.close()
  }
}
