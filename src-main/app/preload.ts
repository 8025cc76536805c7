// All that a page gets of Electron. It imports no library, because a sandboxed preload must be one small file.
import { contextBridge, ipcRenderer } from 'electron'
import type { Desktop } from '#shared/desktop'

const desktop: Desktop = {
  sendToEngine: (text) => ipcRenderer.send('engine', text),
  onEngineMessage: (listener) => void ipcRenderer.on('engine', (_event, text) => listener(text)),
  onEngineRestart: (listener) => void ipcRenderer.on('engine-restart', () => listener()),
  onMenuCommand: (listener) => void ipcRenderer.on('menu', (_event, command) => listener(command)),
  callFiles: (method, args) => ipcRenderer.invoke('files', { method, args }),
}
contextBridge.exposeInMainWorld('desktop', desktop)

// A port cannot cross the context bridge. Only the GPU page is ever sent one.
ipcRenderer.on('gpu-port', ({ ports }) => window.postMessage('gpu-port', '/', ports))
