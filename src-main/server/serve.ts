import { once } from 'node:events'
import { openLiveEngine } from '../api/live-engine'
import { startServer } from './server'

/** Serves until the user stops it. */
export async function serve({ port, json }: { port?: number; json?: boolean }): Promise<void> {
  const engine = openLiveEngine()
  try {
    const server = await startServer(engine, { port })
    console.log(json ? JSON.stringify({ url: server.url }) : `Open ${server.url}\nPress Ctrl+C to stop.`)
    await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)))
    await server.close()
  } finally {
    engine.close()
  }
}
