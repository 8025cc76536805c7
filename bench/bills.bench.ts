// The meter runs on each keystroke, so every preset's bill should take under 50 ms.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { build } from 'vite'
import { projectRoot } from '#test/tools'
import type * as Billing from './billing'
import { median, report } from './measure'

const [WARM_UPS, TURNS] = [30, 21]

const outDir = join(projectRoot, '.cache', 'bills')
await build({
  configFile: false,
  logLevel: 'error',
  build: { ssr: join(projectRoot, 'bench', 'billing.ts'), outDir },
})
const { billings } = (await import(pathToFileURL(join(outDir, 'billing.js')).href)) as typeof Billing

/** The CPU time is of all the process's threads, so the garbage collector's helpers count too. */
function milliseconds(work: () => unknown): { wall: number; cpu: number } {
  const [before, start] = [process.cpuUsage(), performance.now()]
  work()
  const { user, system } = process.cpuUsage(before)
  return { wall: performance.now() - start, cpu: (user + system) / 1000 }
}

const rows = billings.map(({ preset, billed }) => {
  const times = Array.from({ length: WARM_UPS + TURNS }, () => milliseconds(billed)).slice(WARM_UPS)
  const [cpu, wall] = [median(times.map(({ cpu }) => cpu)), median(times.map(({ wall }) => wall))]
  return { preset, calls: billed().calls, 'CPU ms': cpu, 'wall ms': wall }
})
report(
  'A bill, warm, from the pipeline file',
  rows.sort((a, b) => b['CPU ms'] - a['CPU ms']),
)
