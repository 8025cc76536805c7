import { localMethods } from '#shared/api/local'
import type { Channel } from '#shared/channel'
import { UserError } from '#shared/errors'
import { acceptPage, type EngineSide } from '#shared/rpc'
import type { Engine } from '../api/engine'

/** Puts the engine's calls and events on a channel to a page. Gives the function that stops the events. */
export function serveEngine(
  engine: EngineSide & Pick<Engine, 'subscribe'>,
  channel: Channel,
  onRefused: () => void,
): () => void {
  async function call(method: string, input: unknown): Promise<unknown> {
    if (Object.hasOwn(localMethods, method)) throw new UserError(`A page may not call ${method}.`)
    return engine.call(method, input)
  }
  const page = acceptPage({ call }, channel, onRefused)
  return engine.subscribe((event) => page.event(event))
}
