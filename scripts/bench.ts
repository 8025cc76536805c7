// `npm run bench [WORD…]` runs each bench/*.bench.ts whose name holds one of the words, one process at a time.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { projectRoot, toolEnvironment } from '#test/tools'
import { withTunedAllocator } from '../src-main/backends/cpu/allocator'
import { setUpHarness } from './tools/harness'

const folder = join(projectRoot, 'bench')
const all = readdirSync(folder).filter((name) => name.endsWith('.bench.ts'))
const words = process.argv.slice(2)
const chosen = words.length > 0 ? all.filter((name) => words.some((word) => name.includes(word))) : all
if (chosen.length === 0) {
  console.error(`No benchmark matches "${words.join(' ')}". There are: ${all.join(', ')}`)
  process.exit(1)
}

await setUpHarness()
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`)
for (const name of chosen) {
  console.log(`\n## ${name}`)
  const home = mkdtempSync(join(tmpdir(), 'whetstone-bench-'))
  const env = { ...withTunedAllocator(process.env), ...toolEnvironment(), WHETSTONE_HOME: home }
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', join(folder, name)], {
    stdio: 'inherit',
    env,
  })
  rmSync(home, { recursive: true })
  if (status !== 0) process.exitCode = 1
}
