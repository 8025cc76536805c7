/** The one door to the engine for the window and the browser. It coordinates and bills; workers compute. */
import { methods, type EngineEvent, type Input, type MethodName, type Output } from '#shared/api'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { watchOwnBlocks } from '../own-blocks/index'
import { watchRuns } from '../store/runs'
import { designHandlers } from './handlers/design'
import { experimentHandlers } from './handlers/experiments'
import type { Handlers, Host } from './handlers/handler'
import { interopHandlers } from './handlers/interop'
import { jobHandlers } from './handlers/jobs'
import { networkHandlers } from './handlers/network'
import { ownBlockHandlers } from './handlers/own-blocks'
import { runHandlers } from './handlers/runs'
import { truthHandlers } from './handlers/truth'
import { workspaceHandlers } from './handlers/workspace'
import { Jobs } from './jobs'
import { createServices, type ServiceOptions } from './services'

const handlers: Handlers<typeof methods> = {
  ...designHandlers,
  ...jobHandlers,
  ...runHandlers,
  ...experimentHandlers,
  ...interopHandlers,
  ...networkHandlers,
  ...ownBlockHandlers,
  ...truthHandlers,
  ...workspaceHandlers,
}

export interface Engine {
  /** Validates both arguments, so they may come straight from another process. */
  call<Name extends MethodName>(method: Name, input: Input<Name>): Promise<Output<Name>>
  call(method: string, input: unknown): Promise<unknown>
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: EngineEvent) => void): () => void
  close(): void
}

export function createEngine(options: ServiceOptions = {}): Engine {
  const listeners = new Set<(event: EngineEvent) => void>()
  const emit = (event: EngineEvent): void => listeners.forEach((listener) => listener(event))
  const host: Host = { ...createServices(options, emit), jobs: new Jobs((job) => emit({ type: 'job', job })) }

  const stopWatching = [
    watchOwnBlocks(host.home, () => emit({ type: 'catalogue' })),
    watchRuns(host.store, () => emit({ type: 'runs' })),
  ]
  host.pool.warm()

  async function call(method: string, input: unknown): Promise<unknown> {
    if (!Object.hasOwn(methods, method)) throw new UserError(`Unknown method "${method}".`)
    const name = method as MethodName
    const parsed = parseOrExplain(methods[name].input, input, `Bad request to ${name}`)
    return handlers[name](parsed as never, host)
  }

  return {
    call: call as Engine['call'],
    subscribe: (listener) => {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    close: () => {
      stopWatching.forEach((stop) => stop())
      host.jobs.stopAll()
      host.close()
    },
  }
}
