// A loopback stand-in for the Hugging Face Hub, which serves one dataset folder.
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'

export interface Hub {
  url: string
  /** Of files' contents. */
  bytesSent: number
  /** A range that would take `bytesSent` past this is cut off halfway. */
  dropAfter: number
  close(): void
}

export async function serveDataset(folder: string, repo: string, tag: string): Promise<Hub> {
  const commit = 'c0ffee'.padEnd(40, '0')
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url!, hub.url).pathname)
    const json = (status: number, body: unknown): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    const [api, files] = [`/api/datasets/${repo}/`, `/datasets/${repo}/resolve/${commit}/`]
    if (path === `${api}revision/${tag}`) return json(200, { id: repo, sha: commit })
    if (path.startsWith(`${api}revision/`))
      return json(404, { error: `Invalid rev id: ${path.split('/').at(-1)}` })
    if (path === `${api}tree/${commit}`) {
      const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      return json(
        200,
        names.map((name) => ({
          type: 'file',
          path: name.replaceAll('\\', '/'),
          size: statSync(join(folder, name)).size,
        })),
      )
    }
    if (!path.startsWith(files)) return json(401, { error: 'Invalid username or password.' })
    const content = readFileSync(join(folder, path.slice(files.length)))
    const [first, last] = request.headers.range?.match(/\d+/g)?.map(Number) ?? [0, content.length - 1]
    const range = content.subarray(first, last + 1)
    response.writeHead(206, {
      etag: '"1"',
      'content-length': range.length,
      'content-range': `bytes ${first}-${last}/${content.length}`,
    })
    if (hub.bytesSent + range.length > hub.dropAfter)
      return void response.write(range.subarray(0, range.length >> 1), () => response.destroy())
    hub.bytesSent += range.length
    response.end(range)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const hub: Hub = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    bytesSent: 0,
    dropAfter: Infinity,
    close: () => void server.close().closeAllConnections(),
  }
  return hub
}
