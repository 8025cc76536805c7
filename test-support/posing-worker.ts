// A worker whose software adapter poses as a real GPU. POSE names a file that says how it behaves just now.
import { readFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import type { Backend, Values } from '../src-main/backends/backend'
import { dawn } from '../src-main/backends/gpu/dawn'
import { Machine } from '../src-main/backends/gpu/machine'
import { serveParent } from '../src-main/runtime/pool/serve'
import { tasks } from '../src-main/worker/tasks'

export interface Pose {
  name: string
  /** Its results are a thousandth too large, or NaN; or it loses its device, ends the process, or never answers. */
  fault?: 'wrong' | 'nan' | 'lost' | 'crash' | 'hang'
}

const pose = (): Pose => JSON.parse(readFileSync(process.env.POSE!, 'utf8'))

async function misbehave(run: () => Promise<Values>): Promise<Values> {
  const { fault } = pose()
  if (fault === 'crash') process.kill(process.pid, 'SIGKILL')
  if (fault === 'hang') await delay(1e6)
  if (fault === 'lost') (await Machine.acquire()).device.destroy()
  const factor = fault === 'wrong' ? 1.001 : fault === 'nan' ? NaN : 1
  return new Map([...(await run())].map(([id, data]) => [id, data.map((x) => x * factor)]))
}

const { open } = dawn
dawn.adapter = async () => ({ name: pose().name, isSoftware: false, hasHalfPrecision: true })
dawn.open = async (host): Promise<Backend> => {
  const backend = await open(host)
  return {
    ...backend,
    async prepare(program, request) {
      const prepared = await backend.prepare(program, request)
      return { ...prepared, run: (input) => misbehave(() => prepared.run(input)) }
    },
  }
}

serveParent(tasks)
