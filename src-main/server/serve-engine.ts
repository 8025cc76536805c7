import type { Channel } from '#shared/channel'
import { acceptPage, type EngineSide } from '#shared/rpc'
import type { Engine } from '../api/engine'

/** Puts the engine's calls and events on a channel to a page. Gives the function that stops the events. */
export function serveEngine(
  engine: EngineSide & Pick<Engine, 'subscribe'>,
  channel: Channel,
  onRefused: () => void,
): () => void {
  const page = acceptPage({ call: engine.call }, channel, onRefused)
  return engine.subscribe((event) => page.event(event))
}
