// The UI in a browser. The engine can read and write the user's files, so its socket needs all of: a loopback
// address, our own Host and Origin (against DNS rebinding and other sites), and the token (against other users).
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import sirv from 'sirv'
import { WebSocketServer, type WebSocket } from 'ws'
import { UserError } from '#shared/errors'
import { MAX_MESSAGE_BYTES } from '#shared/rpc'
import type { Engine } from '../api/engine'
import { sha256 } from '../files/digest'
import { builtPath } from '../paths'
import { homeFolder } from '../store/store'
import { pageHeaders } from './page-headers'
import { serveEngine } from './serve-engine'

/** A browser keeps unsent edits by port, so the same one is tried first each time. */
const USUAL_PORT = 7413
const POLICY_VIOLATION = 1008

export interface UiServer {
  /** The address to open, with the token. */
  url: string
  close(): Promise<void>
}

export async function startServer(
  engine: Engine,
  { port, pages = builtPages() }: { port?: number; pages?: RequestListener } = {},
): Promise<UiServer> {
  // Its first part tells a browser which profile its unsent edits belong to. The rest is new each time, since a
  // tab that waits for a stopped server offers its token to whatever takes the port.
  const token = `${sha256(homeFolder()).slice(0, 8)}.${randomBytes(24).toString('base64url')}`
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES })
  const server = createServer((request, response) => {
    if (isForLoopback(request)) pages(request, response)
    else response.writeHead(403).end('Whetstone answers only at 127.0.0.1 and localhost.')
  })
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    if (mayUseEngine(request, token))
      sockets.handleUpgrade(request, socket, head, (page) => attach(engine, page))
    else socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n')
  })

  if (!(await listen(server, port ?? USUAL_PORT))) {
    if (port !== undefined)
      throw new UserError(`Port ${port} is in use or not allowed. Choose another with --port.`)
    await listen(server, 0)
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      for (const page of sockets.clients) page.terminate()
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}

function builtPages(): RequestListener {
  return sirv(builtPath('renderer'), {
    dev: true, // Looks files up on each request, so a rebuild needs no restart.
    etag: true,
    setHeaders: (response) => response.setHeaders(new Headers(pageHeaders)),
  })
}

function listen(server: Server, port: number): Promise<boolean> {
  return once(server.listen(port, '127.0.0.1'), 'listening').then(
    () => true,
    () => false,
  )
}

/** Any port passes, so that an SSH tunnel may change it. */
function isForLoopback({ headers }: IncomingMessage): boolean {
  return /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? '')
}

function mayUseEngine(request: IncomingMessage, token: string): boolean {
  const [given, expected] = [Buffer.from(request.url ?? ''), Buffer.from(`/engine?token=${token}`)]
  return (
    isForLoopback(request) &&
    request.headers.origin === `http://${request.headers.host}` &&
    given.length === expected.length &&
    timingSafeEqual(given, expected)
  )
}

function attach(engine: Engine, page: WebSocket): void {
  const stopEvents = serveEngine(
    engine,
    {
      send: (text) => page.send(text as string),
      onMessage: (listener) => page.on('message', (data) => listener(data.toString())),
    },
    () => page.close(POLICY_VIOLATION, 'Not a call to the engine'),
  )
  page.on('error', () => page.terminate())
  page.on('close', stopEvents)
}
