// Dawn cannot read results back inside Electron's Node, so the GPU back end runs in a hidden page.
import { app, BrowserWindow, MessageChannelMain, type UtilityProcess } from 'electron'
import type { ToWorker } from './messages'
import { pagesUrl } from './pages'
import { sandboxedPage } from './security'

interface GpuWindow {
  window: BrowserWindow
  loaded: Promise<void>
  workers: Set<UtilityProcess>
}

let current: GpuWindow | undefined

/** To be called before the app is ready. */
export function offerWebGpu(): void {
  if (process.platform !== 'linux') return
  const { commandLine } = app
  // Chromium still keeps WebGPU behind this switch on Linux. Only our own pages are ever loaded.
  commandLine.appendSwitch('enable-unsafe-webgpu')
  // WebGPU looks for a Vulkan adapter only if Chromium draws with Vulkan. On Wayland, that leaves the window blank.
  if (commandLine.getSwitchValue('ozone-platform') !== 'x11') return
  const features = [commandLine.getSwitchValue('enable-features'), 'Vulkan']
  commandLine.appendSwitch('enable-features', features.filter(Boolean).join())
}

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
