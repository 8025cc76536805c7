// The page's one door to the rest of the product, the same in the desktop app and in a browser.
import './no-eval'
import type { Api, EngineEvent } from '#shared/api'
import type { Desktop, Files, MenuCommand } from '#shared/desktop'
import { UserError } from '#shared/errors'
import { connectEngine } from '#shared/rpc'
import { browserFiles, desktopFiles } from './files'
import { desktopLink, noConnection, socketLink, type Connection } from './link'
import { createSignal } from './signal'

export type { Connection }

const desktop = (window as { desktop?: Desktop }).desktop
const events = createSignal<EngineEvent>()
const connections = createSignal<Connection>()
const menuCommands = createSignal<MenuCommand>()

function report(connection: Connection): void {
  if (connection === 'lost') {
    const error = desktop
      ? new UserError('The engine ended unexpectedly. Finished runs are safe.')
      : noConnection()
    rpc.$rejectPendingCalls(({ reject }) => reject(error))
  }
  connections.emit(connection)
}

const socket = desktop ? undefined : socketLink(report)
const rpc = connectEngine({ event: events.emit }, socket ?? desktopLink(desktop!, report))

desktop?.onMenuCommand((command) => {
  const isTyping = document.activeElement?.matches('input, textarea')
  if (isTyping && (command.name === 'undo' || command.name === 'redo')) document.execCommand(command.name)
  else menuCommands.emit(command)
})

export const isDesktop = desktop !== undefined
/** In a browser, tells the profiles apart that one address has served. */
export const browserProfile = socket?.profile

/** `api.method(input)` for each method of the contract. Reactive objects may be passed as they are. */
export const api = new Proxy({} as Api, {
  get: (_target, method: string) => (input: unknown) => rpc.call(method, input ?? {}),
})

/** In a browser, saving is a download, and whatever concerns a folder is refused: check `isDesktop`. */
export const files: Files = desktop ? desktopFiles(desktop) : browserFiles

/** Each of these gives the function that stops listening. */
export const onEngineEvent = events.listen
export const onConnection = connections.listen
export const onMenuCommand = menuCommands.listen
