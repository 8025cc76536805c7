// All that a page gets of Electron. It imports no library, because a sandboxed preload must be one small file.
import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { Desktop } from '#shared/desktop'

const desktop: Desktop = {
  sendToEngine: (text) => ipcRenderer.send('engine', text),
  onEngineMessage: (listener) => void ipcRenderer.on('engine', (_event, text) => listener(text)),
  onEngineRestart: (listener) => void ipcRenderer.on('engine-restart', () => listener()),
  onMenuCommand: (listener) => void ipcRenderer.on('menu', (_event, command) => listener(command)),
  callFiles: (method, args) => ipcRenderer.invoke('files', { method, args }),
}
contextBridge.exposeInMainWorld('desktop', desktop)

// Only a real drop counts as picking a file, so the page has no function for it.
window.addEventListener('drop', ({ isTrusted, dataTransfer }) => {
  const file = isTrusted && dataTransfer?.files.item(0)
  if (file) ipcRenderer.send('dropped', webUtils.getPathForFile(file))
})

// A port cannot cross the context bridge. Only the GPU page is ever sent one.
ipcRenderer.on('gpu-port', ({ ports }) => window.postMessage('gpu-port', '/', ports))
