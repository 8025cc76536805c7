// `npm run dev:web [-- PORT]`: the UI in a browser with hot reload, on an engine run from source.
import vue from '@vitejs/plugin-vue'
import { createServer } from 'vite'
import { projectRoot } from '#test/tools'
import { openLiveEngine } from '../src-main/api/live-engine'
import { startServer } from '../src-main/server/server'

const port = Number(process.argv[2] ?? 5173)
const vite = await createServer({
  configFile: false,
  root: `${projectRoot}src-renderer`,
  cacheDir: `${projectRoot}.cache/vite-${port}`,
  plugins: [vue()],
  server: { middlewareMode: true, ws: { host: '127.0.0.1', port: port + 1 } },
})
const { url } = await startServer(openLiveEngine(), { port, pages: vite.middlewares })
console.log(url)
