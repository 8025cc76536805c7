// Builds unless the last build is newer than every source. Plain JavaScript, because the bin runs it at each start.
import { spawnSync } from 'node:child_process'
import { readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')
const stamp = join(root, process.env.WHETSTONE_OUT ?? 'out', '.built')
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

const sources = ['src-main', 'src-shared', 'src-renderer']
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path)))
  .filter((path) => !path.endsWith('.test.ts'))
  .concat('electron.vite.config.ts', 'package.json')
const builtAt = changedAt(stamp)

if (sources.some((path) => changedAt(join(root, path)) > builtAt)) {
  console.error('Building Whetstone…')
  const startedAt = new Date()
  const builder = join(root, 'node_modules/electron-vite/bin/electron-vite.js')
  // Standard output belongs to the command that follows, which may print JSON.
  const { status } = spawnSync(process.execPath, [builder, 'build', '--logLevel', 'error'], {
    cwd: root,
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NODE_ENV: 'production' },
  })
  if (status !== 0) process.exit(1)
  writeFileSync(stamp, '')
  utimesSync(stamp, startedAt, startedAt) // An edit made during the build counts as newer.
}
