// Starts the engine and its workers as utility processes, and starts the engine again if it dies.
import { MessageChannelMain, utilityProcess, type UtilityProcess } from 'electron'
import { nodeEntry } from '../paths'
import { connectToGpuWindow } from './gpu-window'
import type { FromEngine, ToEngine, ToWorker } from './messages'

const MOST_FAILED_STARTS = 3
const STOP_PATIENCE_MS = 3000

interface EngineListeners {
  onMessage(text: unknown): void
  /** Calls in flight are lost, and the page should ask again for what it shows. */
  onRestart(): void
  onGiveUp(reason: string): void
}

interface SupervisedEngine {
  /** `picked` are the paths that the page may have the engine write to or run. */
  send(text: unknown, picked: string[]): void
  stop(): Promise<void>
}

export function superviseEngine({ onMessage, onRestart, onGiveUp }: EngineListeners): SupervisedEngine {
  let failedStarts = 0
  let isStopping = false
  let engine = start()

  function start(): UtilityProcess {
    const child = utilityProcess.fork(nodeEntry('app-engine').path, [], { serviceName: 'Whetstone engine' })
    const workers = new Map<number, UtilityProcess>()
    failedStarts++
    child.on('message', (message: FromEngine) => {
      if (message.type === 'to-page') onMessage(message.text)
      else if (message.type === 'ready') failedStarts = 0
      else if (message.type === 'failed') onGiveUp(message.reason)
      else if (message.type === 'kill-worker') kill(workers.get(message.id))
      else
        workers.set(
          message.id,
          startWorker(child, message.id).on('exit', () => workers.delete(message.id)),
        )
    })
    child.on('exit', (code) => {
      workers.forEach(kill)
      if (isStopping) return
      if (failedStarts >= MOST_FAILED_STARTS) return onGiveUp(`It exited with code ${code}.`)
      engine = start()
      onRestart()
    })
    return child
  }

  return {
    send: (text, picked) => engine.postMessage({ type: 'from-page', text, picked } satisfies ToEngine),
    stop() {
      isStopping = true
      engine.postMessage({ type: 'stop' } satisfies ToEngine)
      setTimeout(() => engine.kill(), STOP_PATIENCE_MS)
      return new Promise((resolve) => engine.once('exit', () => resolve()))
    },
  }
}

function startWorker(engine: UtilityProcess, id: number): UtilityProcess {
  const worker = utilityProcess.fork(nodeEntry('app-worker').path, [], { serviceName: 'Whetstone worker' })
  const { port1, port2 } = new MessageChannelMain()
  engine.postMessage({ type: 'worker-started', id } satisfies ToEngine, [port1])
  worker.postMessage('engine-port' satisfies ToWorker, [port2])
  worker.on('exit', () => engine.postMessage({ type: 'worker-exited', id } satisfies ToEngine))
  worker.once('message', () => connectToGpuWindow(worker))
  return worker
}

/** Electron ignores a kill that comes before the process has started. */
function kill(child: UtilityProcess | undefined): void {
  if (child && !child.kill()) child.once('spawn', () => child.kill())
}
