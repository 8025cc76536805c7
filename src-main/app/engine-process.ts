// The utility process that holds the engine. It bills and coordinates; the main process starts workers for it.
import { EventEmitter, once } from 'node:events'
import { messageOf } from '#shared/errors'
import { openLiveEngine } from '../api/live-engine'
import type { WorkerProcess } from '../runtime/pool/launch'
import { serveEngine } from '../server/serve-engine'
import { channelOver, type FromEngine, type ToEngine } from './messages'
import { refuseUnpicked } from './picked-paths'

const tellMain = (message: FromEngine): void => process.parentPort.postMessage(message)
const fromMain = new EventEmitter()
let workerCount = 0

function launchWorker(): WorkerProcess {
  const id = workerCount++
  tellMain({ type: 'start-worker', id })
  return {
    ...channelOver(once(fromMain, `worker-started ${id}`).then(([port]) => port)),
    onExit: (listener) => fromMain.once(`worker-exited ${id}`, listener),
    kill: () => tellMain({ type: 'kill-worker', id }),
  }
}

try {
  const engine = openLiveEngine({ launchWorker })
  let picked: string[] = []
  async function answer(method: string, input: unknown, page: string | null): Promise<unknown> {
    refuseUnpicked(method, input, picked, engine.host.store)
    return engine.answer(method, input, page)
  }
  serveEngine(
    { ...engine, answer },
    {
      send: (text) => tellMain({ type: 'to-page', text }),
      onMessage: (listener) => fromMain.on('from-page', listener),
    },
    () => console.error('Dropped a message that is not a call to the engine.'),
  )
  process.parentPort.on('message', ({ data, ports: [port] }) => {
    const message: ToEngine = data
    if (message.type === 'from-page') {
      picked = message.picked
      fromMain.emit(message.type, message.text)
    } else if (message.type === 'stop') {
      engine.close()
      process.exit()
    } else fromMain.emit(`${message.type} ${message.id}`, port)
  })
  tellMain({ type: 'ready' })
} catch (error) {
  tellMain({ type: 'failed', reason: messageOf(error) })
}
