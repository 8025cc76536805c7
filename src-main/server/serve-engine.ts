import { randomUUID } from 'node:crypto'
import { localMethods } from '#shared/api/local'
import type { Channel } from '#shared/channel'
import { UserError } from '#shared/errors'
import { acceptPage } from '#shared/rpc'
import type { Engine } from '../api/engine'

/** Puts the engine's calls and events on a channel to a page. Gives the function to call once it has gone. */
export function serveEngine(
  engine: Pick<Engine, 'answer' | 'leave' | 'subscribe'>,
  channel: Channel,
  onRefused: () => void,
): () => void {
  const id = randomUUID()
  async function call(method: string, input: unknown): Promise<unknown> {
    if (Object.hasOwn(localMethods, method)) throw new UserError(`A page may not call ${method}.`)
    return engine.answer(method, input, id)
  }
  const page = acceptPage({ call }, channel, onRefused)
  const unsubscribe = engine.subscribe((event) => page.event(event))
  return () => {
    unsubscribe()
    engine.leave(id)
  }
}
