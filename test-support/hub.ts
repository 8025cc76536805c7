// A loopback stand-in for the Hugging Face Hub, which serves one dataset folder. As the Hub does, it lists files
// in pages, and redirects each download to another host.
import { once } from 'node:events'
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { connect, type AddressInfo } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'

interface Hub {
  url: string
  /** Of files' contents. */
  bytesSent: number
  /** A range that would take `bytesSent` past this is cut off halfway. */
  dropAfter: number
  /** The Authorization headers that each host has seen. */
  tokens: Record<'hub' | 'storage', Set<string | undefined>>
  /** The Hub's next answers to requests for files, in place of its usual ones. */
  refusals: [status: number, headers?: Record<string, string>][]
  /** When each request for a file came. */
  askedAt: number[]
  /** A proxy that leads to these two hosts alone, and how many connections it has made. */
  proxy: { url: string; tunnels: number }
  close(): void
}

const commit = 'c0ffee'.padEnd(40, '0')
const pageSize = 2

async function listening(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

export async function serveDataset(folder: string, repo: string, tag: string): Promise<Hub> {
  function answer(request: IncomingMessage, response: ServerResponse): void {
    hub.tokens.hub.add(request.headers.authorization)
    const url = new URL(request.url!, hub.url)
    const path = decodeURIComponent(url.pathname)
    const json = (status: number, body: unknown): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    const [api, files] = [`/api/datasets/${repo}/`, `/datasets/${repo}/resolve/${commit}/`]
    if (path === `${api}revision/${tag}`) return json(200, { id: repo, sha: commit })
    if (path.startsWith(`${api}revision/`))
      return json(404, { error: `Invalid rev id: ${path.split('/').at(-1)}` })
    if (path === `${api}tree/${commit}`) {
      const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      const end = Number(url.searchParams.get('cursor')) + pageSize
      if (end < names.length) response.setHeader('link', `<${hub.url}${path}?cursor=${end}>; rel="next"`)
      const entry = (name: string): object => ({
        type: 'file',
        path: name.replaceAll('\\', '/'),
        size: statSync(join(folder, name)).size,
        lfs: name.endsWith('.parquet') && {
          oid: createHash('sha256')
            .update(readFileSync(join(folder, name)))
            .digest('hex'),
        },
      })
      return json(200, names.slice(end - pageSize, end).map(entry))
    }
    if (!path.startsWith(files)) return json(401, { error: 'Invalid username or password.' })
    hub.askedAt.push(Date.now())
    const refusal = hub.refusals.shift()
    if (refusal) return void response.writeHead(...refusal).end()
    response.writeHead(302, { location: `${storageUrl}/${path.slice(files.length)}` }).end()
  }

  function sendRange(request: IncomingMessage, response: ServerResponse): void {
    hub.tokens.storage.add(request.headers.authorization)
    const content = readFileSync(join(folder, request.url!))
    const [first, last] = request.headers.range?.match(/\d+/g)?.map(Number) ?? [0, content.length - 1]
    const range = content.subarray(first, last + 1)
    response.writeHead(206, {
      etag: '"1"',
      'x-cache': 'Hit from cloudfront',
      'content-length': range.length,
      'content-range': `bytes ${first}-${last}/${content.length}`,
    })
    if (hub.bytesSent + range.length > hub.dropAfter)
      return void response.write(range.subarray(0, range.length >> 1), () => response.destroy())
    hub.bytesSent += range.length
    response.end(range)
  }

  const proxy = createServer().on('connect', (request, socket) => {
    const target = [url, storageUrl].find((own) => own === `http://${request.url}`)
    if (!target) return void socket.destroy()
    hub.proxy.tunnels++
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    pipeline(socket, connect(Number(new URL(target).port), '127.0.0.1'), socket, () => {})
  })
  const servers = [createServer(answer), createServer(sendRange), proxy]
  const [url, storageUrl, proxyUrl] = await Promise.all(servers.map(listening))
  const hub: Hub = {
    url,
    bytesSent: 0,
    dropAfter: Infinity,
    tokens: { hub: new Set(), storage: new Set() },
    refusals: [],
    askedAt: [],
    proxy: { url: proxyUrl, tunnels: 0 },
    close: () => servers.forEach((server) => server.close().closeAllConnections()),
  }
  return hub
}
