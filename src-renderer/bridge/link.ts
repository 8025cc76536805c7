import type { Channel } from '#shared/channel'
import type { Desktop } from '#shared/desktop'
import { UserError } from '#shared/errors'

/**
 * After `restored`, events may have been missed: ask again for what is shown. `refused` may come after `lost`:
 * `whetstone serve` runs, but with another token.
 */
export type Connection = 'lost' | 'refused' | 'restored'

const RETRY_MS = 1000

export function desktopLink(desktop: Desktop, report: (connection: Connection) => void): Channel {
  desktop.onEngineRestart(() => {
    report('lost')
    report('restored')
  })
  return { send: desktop.sendToEngine, onMessage: desktop.onEngineMessage }
}

/** A token begins with the name of its profile, which outlives it. */
const profileOf = (token: string): string => token.split('.')[0]

export function socketLink(report: (connection: Connection) => void): Channel & { profile: string } {
  let token = takeToken()
  const profile = profileOf(token)
  // A tab that is opened at a new address lets the older ones in too.
  const otherTabs = new BroadcastChannel('token')
  otherTabs.onmessage = ({ data }) => {
    if (!isLost || profileOf(data) !== profile) return
    sessionStorage.setItem('token', (token = data))
    // At once, so that it has its draft again before the new tab looks for one.
    connect(true)
  }
  let receive: (message: unknown) => void
  let isLost = false
  let socket: WebSocket | undefined
  connect(false)

  function connect(isServed: boolean): void {
    if (socket && socket.readyState !== WebSocket.CLOSED) return
    socket = new WebSocket(`ws://${location.host}/engine?token=${encodeURIComponent(token)}`)
    socket.onmessage = ({ data }) => receive(data)
    socket.onopen = () => {
      otherTabs.postMessage(token)
      if (!isLost) return
      isLost = false
      report('restored')
    }
    socket.onclose = () => {
      const state = isLost && isServed ? 'refused' : 'lost'
      isLost = true
      setTimeout(reconnect, RETRY_MS)
      report(state)
    }
  }

  /** A socket is never told why it failed. */
  async function reconnect(): Promise<void> {
    const answer = await fetch('/', { method: 'HEAD', cache: 'no-store' }).catch(() => null)
    connect(answer !== null)
  }

  return {
    profile,
    onMessage: (listener) => (receive = listener),
    send(text) {
      if (isLost) throw noConnection()
      const send = (): void => socket!.send(text as string)
      if (socket!.readyState === WebSocket.CONNECTING) socket!.addEventListener('open', send)
      else send()
    },
  }
}

export function noConnection(): UserError {
  return new UserError(
    'No connection to the engine. Open the address that “whetstone serve” printed last: it changes at each start.',
  )
}

/** Moves the token out of the address bar, where screenshots and bookmarks would keep it. */
function takeToken(): string {
  const token = new URLSearchParams(location.search).get('token')
  if (token !== null) {
    sessionStorage.setItem('token', token)
    history.replaceState(history.state, '', location.pathname + location.hash)
  }
  return sessionStorage.getItem('token') ?? ''
}
