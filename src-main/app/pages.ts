// Our pages come from a scheme of their own: file:// would let a page read the disk, and sends no headers.
import { join, sep } from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, net, protocol } from 'electron'
import { builtPath } from '../paths'
import { gpuPageHeaders, pageHeaders } from '../server/page-headers'

const SCHEME = 'whetstone'
const developmentServer = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL

/** Every page's address starts with this. */
export const pagesUrl = `${developmentServer ?? `${SCHEME}://app`}/`

/** Must be called before the app is ready. */
export function declareScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true, codeCache: true } },
  ])
}

export function servePages(): void {
  const folder = builtPath('renderer')
  protocol.handle(SCHEME, async ({ url }) => {
    try {
      const path = join(folder, decodeURIComponent(new URL(url).pathname))
      if (!url.startsWith(pagesUrl) || !path.startsWith(folder + sep))
        return new Response(null, { status: 403 })
      const file = await net.fetch(pathToFileURL(path).href)
      const headers = url === `${pagesUrl}gpu.html` ? gpuPageHeaders : pageHeaders
      return new Response(file.body, { headers: { ...Object.fromEntries(file.headers), ...headers } })
    } catch {
      return new Response(null, { status: 404 })
    }
  })
}
