// The desktop app. This process only opens windows and passes messages on; all compute is in other processes.
import { join } from 'node:path'
import { app, dialog, type BrowserWindow } from 'electron'
import { messageOf } from '#shared/errors'
import type { MenuCommand } from '#shared/desktop'
import { homeFolder } from '../store/store'
import { superviseEngine } from './engine-supervisor'
import { UserFiles } from './files'
import { offerWebGpu } from './gpu-window'
import { installMenu } from './menu'
import { declareScheme, servePages } from './pages'
import { RecentFiles } from './recent-files'
import { listenTo, lockDown } from './security'
import { openMainWindow } from './window'

app.setName('Whetstone')
app.setPath('userData', join(homeFolder(), 'window'))
offerWebGpu()
declareScheme()

if (app.requestSingleInstanceLock()) void app.whenReady().then(start)
else app.quit()

function start(): void {
  lockDown()
  servePages()
  const window = openMainWindow()
  const send = (channel: string, message?: unknown): void => {
    if (!window.isDestroyed()) window.webContents.send(channel, message)
  }
  const engine = superviseEngine({
    onMessage: (text) => send('engine', text),
    onRestart: () => send('engine-restart'),
    onGiveUp: (reason) => {
      console.error(`Whetstone cannot start its engine. ${reason}`)
      dialog.showErrorBox('Whetstone cannot start its engine', reason)
      app.exit(1)
    },
  })

  const recent = new RecentFiles(join(app.getPath('userData'), 'recent-files.json'), () => showMenu())
  const folders = new RecentFiles(join(app.getPath('userData'), 'recent-folders.json'))
  const files = new UserFiles(window, recent, folders)
  const command = (command: MenuCommand): void => send('menu', command)
  const openRecent = (path: string): void => {
    files.read('pipeline', path).then(
      (file) => command({ name: 'open-file', file }),
      (error) => dialog.showErrorBox('Cannot open the file', messageOf(error)),
    )
  }
  const showMenu = (): void => installMenu({ recent, command, openRecent })
  showMenu()

  const page = listenTo(window)
  page.on('engine', (text) => engine.send(text, [...files.pickedForEngine]))
  page.handle('files', (request) => files.answer(request))
  page.on('dropped', (path) => {
    if (typeof path !== 'string' || !path) return
    if (/\.json$/i.test(path)) return openRecent(path)
    files.pickedForEngine.add(path)
    command({ name: 'open-dropped', path })
  })

  app.on('second-instance', () => bringForward(window))
  // The hidden GPU window would otherwise keep the app alive.
  window.on('closed', () => void engine.stop().then(() => app.exit()))
  app.on('will-quit', (event) => event.preventDefault())
}

function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.focus()
}
