// What the main process and its utility processes say to each other.
import type { MessagePortMain } from 'electron'
import type { Channel } from '#shared/channel'

export type ToEngine =
  | { type: 'from-page'; text: unknown; picked: string[] }
  | { type: 'worker-started'; id: number } // with the worker's port
  | { type: 'worker-exited'; id: number }
  | { type: 'stop' }

export type FromEngine =
  | { type: 'to-page'; text: unknown }
  | { type: 'start-worker'; id: number }
  | { type: 'kill-worker'; id: number }
  | { type: 'ready' }
  | { type: 'failed'; reason: string }

/** Each comes with a port. A worker's only message to the main process asks for the second. */
export type ToWorker = 'engine-port' | 'gpu-port'

/** A channel that can be used at once, though its port arrives later. Messages keep their order. */
export function channelOver(port: Promise<MessagePortMain>): Channel {
  return {
    send: (message) => void port.then((port) => port.postMessage(message)),
    onMessage: (listener) =>
      void port.then((port) => port.on('message', ({ data }) => listener(data)).start()),
  }
}
