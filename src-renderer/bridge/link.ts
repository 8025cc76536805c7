import type { Channel } from '#shared/channel'
import type { Desktop } from '#shared/desktop'
import { UserError } from '#shared/errors'

/** After `restored`, events may have been missed: ask again for what is shown. `restarted` comes between the two. */
export type Connection = 'lost' | 'restarted' | 'restored'

const RETRY_MS = 1000

export function desktopLink(desktop: Desktop, report: (connection: Connection) => void): Channel {
  desktop.onEngineRestart(() => {
    report('lost')
    report('restarted')
    report('restored')
  })
  return { send: desktop.sendToEngine, onMessage: desktop.onEngineMessage }
}

export function socketLink(report: (connection: Connection) => void): Channel {
  const address = `ws://${location.host}/engine?token=${takeToken()}`
  let receive: (message: unknown) => void
  let isLost = false
  let socket = connect()

  function connect(): WebSocket {
    const opening = new WebSocket(address)
    opening.onmessage = ({ data }) => receive(data)
    opening.onopen = () => {
      if (!isLost) return
      isLost = false
      report('restored')
    }
    opening.onclose = () => {
      setTimeout(() => (socket = connect()), RETRY_MS)
      if (isLost) return
      isLost = true
      report('lost')
    }
    return opening
  }

  return {
    onMessage: (listener) => (receive = listener),
    send(text) {
      if (isLost)
        throw new UserError('No connection to the engine. Open the address that `whetstone serve` printed.')
      const send = (): void => socket.send(text as string)
      if (socket.readyState === WebSocket.CONNECTING) socket.addEventListener('open', send)
      else send()
    },
  }
}

/** Moves the token out of the address bar, where screenshots and bookmarks would keep it. */
function takeToken(): string {
  const token = new URLSearchParams(location.search).get('token')
  if (token !== null) {
    sessionStorage.setItem('token', token)
    history.replaceState(history.state, '', location.pathname + location.hash)
  }
  return encodeURIComponent(sessionStorage.getItem('token') ?? '')
}
