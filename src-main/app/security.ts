import { app, session, type BrowserWindow, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron'
import { builtPath } from '../paths'
import { pagesUrl } from './pages'

const ALLOWED_PERMISSIONS = ['clipboard-sanitized-write']

export const sandboxedPage: Electron.WebPreferences = {
  preload: builtPath('preload', 'preload.cjs'),
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  spellcheck: false, // It would download dictionaries.
}

/** Refuses permissions, navigation and new windows, for every page that the app will open. */
export function lockDown(): void {
  const { defaultSession } = session
  defaultSession.setPermissionCheckHandler((_page, permission) => ALLOWED_PERMISSIONS.includes(permission))
  defaultSession.setPermissionRequestHandler((_page, permission, answer) =>
    answer(ALLOWED_PERMISSIONS.includes(permission)),
  )
  defaultSession.setSpellCheckerLanguages([])
  app.on('web-contents-created', (_event, page) => {
    page.on('will-attach-webview', (event) => event.preventDefault())
    page.on('will-frame-navigate', (event) => {
      const isReload = event.url === page.getURL()
      if (!isReload) event.preventDefault()
    })
    page.setWindowOpenHandler(() => ({ action: 'deny' }))
  })
}

interface PageMessages {
  on(channel: string, listener: (message: unknown) => void): void
  handle(channel: string, handler: (message: unknown) => Promise<unknown>): void
}

/** The one door for messages from a window: only its top frame, while it shows our own page, is heard. */
export function listenTo({ webContents }: BrowserWindow): PageMessages {
  const isOurs = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    senderFrame !== null && senderFrame.parent === null && senderFrame.url.startsWith(pagesUrl)
  return {
    on(channel, listener) {
      webContents.ipc.on(channel, (event, message) => {
        if (isOurs(event)) listener(message)
      })
    },
    handle(channel, handler) {
      webContents.ipc.handle(channel, (event, message) => {
        if (!isOurs(event)) throw new Error('Refused: the sender is not the Whetstone page.')
        return handler(message)
      })
    },
  }
}
