// A loopback stand-in for the Hugging Face Hub, which serves one dataset folder. As the Hub does, it lists files
// in pages, and redirects each download to another host.
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'

interface Hub {
  url: string
  /** Of files' contents. */
  bytesSent: number
  /** A range that would take `bytesSent` past this is cut off halfway. */
  dropAfter: number
  /** The Authorization headers that each host has seen. */
  tokens: Record<'hub' | 'storage', Set<string | undefined>>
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
      })
      return json(200, names.slice(end - pageSize, end).map(entry))
    }
    if (!path.startsWith(files)) return json(401, { error: 'Invalid username or password.' })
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

  const servers = [answer, sendRange].map((listener) => createServer(listener))
  const [url, storageUrl] = await Promise.all(servers.map(listening))
  const hub: Hub = {
    url,
    bytesSent: 0,
    dropAfter: Infinity,
    tokens: { hub: new Set(), storage: new Set() },
    close: () => servers.forEach((server) => server.close().closeAllConnections()),
  }
  return hub
}
