/** The one door to the engine, for every front. It coordinates and bills; workers compute. */
import { methods, type EngineEvent, type Input, type MethodName, type Output } from '#shared/api'
import type { Started } from '#shared/api/job'
import { hasEnded, type Job } from '#shared/api/jobs'
import { explained, UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { Jobs } from '../runtime/jobs'
import { createServices, type ServiceOptions } from '../runtime/services'
import { releaseDraft } from '../store/drafts'
import type { Following } from './following'
import type { Host } from './handlers/handler'
import { handlerOf } from './handlers/index'

export interface EngineOptions extends ServiceOptions {
  /** For a front that shows results as they grow, and its jobs again after a restart. */
  isLive?: boolean
}

export interface Engine {
  /** Validates both arguments, so they may come straight from another process. */
  call<Name extends MethodName>(method: Name, input: Input<Name>): Promise<Output<Name>>
  call(method: string, input: unknown): Promise<unknown>
  /** As `call`, for the page that a connection's id stands for. */
  answer(method: string, input: unknown, page: string | null): Promise<unknown>
  /** That page has gone. */
  leave(page: string): void
  /** The result of the job that a `start…` method gave. Rejects if it fails or is stopped. */
  finish<Result>(started: Promise<Started<string, Result>>, following?: Following): Promise<Result>
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: EngineEvent) => void): () => void
  close(): void
}

/** Nothing is loaded, opened or started until a call needs it, so that a short command stays short. */
export function openEngine({ isLive = false, ...options }: EngineOptions = {}): Engine & { host: Host } {
  const listeners = new Set<(event: EngineEvent) => void>()
  const emit = (event: EngineEvent): void => listeners.forEach((listener) => listener(event))
  const services = createServices(options, emit)
  const call = ((method: string, input: unknown) => answer(method, input, null)) as Engine['call']
  const jobs = new Jobs({
    announce: (job) => emit({ type: 'job', job }),
    call: (method, input) => call(method, input) as Promise<Job>,
    store: isLive ? services.store : undefined,
  })
  const host: Host = { ...services, jobs }
  let isClosed = false

  async function answer(method: string, input: unknown, page: string | null): Promise<unknown> {
    if (!Object.hasOwn(methods, method)) throw new UserError(`Unknown method "${method}".`)
    const name = method as MethodName
    const parsed = parseOrExplain(methods[name].input, input, `Bad request to ${name}`)
    try {
      const result = await (await handlerOf(name))(parsed as never, host, page)
      return name.startsWith('start') ? jobs.attribute((result as Job).id, name, Object(input)) : result
    } catch (error) {
      throw explained(error, host.home)
    }
  }

  function leave(page: string): void {
    if (!isClosed) host.store.ifPossible(() => releaseDraft(host.store, page))
  }

  const subscribe: Engine['subscribe'] = (listener) => {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }

  async function finish<Result>(
    started: Promise<Started<string, Result>>,
    { signal, onProgress }: Following = {},
  ): Promise<Result> {
    const { id } = await started
    const stop = (): void => jobs.stop(id)
    let unsubscribe!: () => void
    const { state, result } = await new Promise<Job>((resolve) => {
      const consider = (job: Job): void => {
        if (job.id !== id) return
        if (hasEnded(job)) resolve(job)
        else onProgress?.(job.progress)
      }
      unsubscribe = subscribe((event) => event.type === 'job' && consider(event.job))
      jobs.list().forEach(consider)
      if (signal?.aborted) stop()
      signal?.addEventListener('abort', stop)
    })
    unsubscribe()
    signal?.removeEventListener('abort', stop)
    if (state === 'done') return result as Result
    if (state === 'failed') throw explained(jobs.failureOf(id), host.home)
    throw signal?.reason ?? new UserError('The job was stopped.')
  }

  const close = (): void => {
    isClosed = true
    jobs.close()
    host.close()
  }

  return { host, call, answer, leave, finish, subscribe, close }
}
