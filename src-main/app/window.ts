import { BrowserWindow, dialog, nativeTheme } from 'electron'
import { resourcePath } from '../paths'
import { pagesUrl } from './pages'
import { sandboxedPage } from './security'

export function openMainWindow(): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Whetstone',
    icon: resourcePath('icon.png'),
    width: 1440,
    height: 900,
    minWidth: 960,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14161a' : '#ffffff',
    webPreferences: sandboxedPage,
  })
  // A page that cancels `beforeunload` would otherwise refuse to close without a word.
  window.webContents.on('will-prevent-unload', (event) => {
    const choice = dialog.showMessageBoxSync(window, {
      type: 'question',
      message: 'Your last edits could not be stored.',
      detail: 'The status bar says why. Save As can write the pipeline somewhere else.',
      buttons: ['Keep editing', 'Discard them'],
      cancelId: 0,
    })
    if (choice === 1) event.preventDefault()
  })
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    // Jobs and runs live in the engine, so a new page finds them again.
    if (['crashed', 'killed', 'oom'].includes(reason)) window.reload()
  })
  void window.loadURL(`${pagesUrl}index.html`)
  return window
}
