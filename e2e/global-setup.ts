import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { findOnPath, projectRoot, toolEnvironment } from '#test/tools'

/** Builds the app, and gives it a virtual display where there is no real one. Returns the tear-down. */
export default async function setUp(): Promise<() => void> {
  execFileSync(process.execPath, ['scripts/build-if-stale.js'], { cwd: projectRoot, stdio: 'inherit' })
  Object.assign(process.env, toolEnvironment())
  if (process.env.DISPLAY || !findOnPath('Xvfb')) return () => {}

  const display = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const [number] = await once(display.stdout, 'data')
  process.env.DISPLAY = `:${String(number).trim()}`
  return () => display.kill()
}
