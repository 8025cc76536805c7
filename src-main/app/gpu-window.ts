// Dawn cannot read results back inside Electron's Node, so the GPU back end runs in a hidden page.
import { BrowserWindow, MessageChannelMain, type UtilityProcess } from 'electron'
import type { ToWorker } from './messages'
import { pagesUrl } from './pages'
import { sandboxedPage } from './security'

interface GpuWindow {
  window: BrowserWindow
  loaded: Promise<void>
  workers: Set<UtilityProcess>
}

let current: GpuWindow | undefined

/** Gives a worker a port to the GPU page, which is open for as long as any worker holds one. */
export function connectToGpuWindow(worker: UtilityProcess): void {
  const { window, loaded, workers } = (current ??= open())
  const { port1, port2 } = new MessageChannelMain()
  workers.add(worker)
  worker.postMessage('gpu-port' satisfies ToWorker, [port1])
  worker.on('exit', () => {
    workers.delete(worker)
    if (workers.size === 0) window.destroy()
  })
  loaded.then(() => window.webContents.postMessage('gpu-port', null, [port2])).catch(() => window.destroy())
}

function open(): GpuWindow {
  const window = new BrowserWindow({
    show: false,
    webPreferences: { ...sandboxedPage, backgroundThrottling: false },
  })
  const workers = new Set<UtilityProcess>()
  window.webContents.on('render-process-gone', () => window.destroy())
  window.on('closed', () => {
    current = undefined
    // They would wait for ever. The engine fails their tasks and starts others.
    for (const worker of workers) worker.kill()
  })
  return { window, workers, loaded: window.loadURL(`${pagesUrl}gpu.html`) }
}
