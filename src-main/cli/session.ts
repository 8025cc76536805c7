import { setMaxListeners } from 'node:events'
import { availableParallelism } from 'node:os'
import type { Started } from '#shared/api/job'
import type { Engine, EngineOptions } from '../api/engine'
import { ProgressBar } from './progress'

const interruption = new AbortController()
export const interrupted = interruption.signal
setMaxListeners(0, interrupted)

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
