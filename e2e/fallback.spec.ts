import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bin, expect, test } from './fixtures'

test.skip(process.platform !== 'linux', 'Other systems always have a display')

for (const { obstacle, display, electron } of [
  { obstacle: 'There is no display', display: '' },
  { obstacle: "Electron's binary could not be downloaded", display: 'unused' },
  { obstacle: 'The window could not start', display: 'unused', electron: '#!/bin/sh\nexit 127' },
])
  test(`${obstacle}: whetstone says so, and serves a browser`, async ({ home }) => {
    if (electron) writeFileSync(join(home, 'electron'), electron, { mode: 0o755 })
    const env = {
      WHETSTONE_HOME: home,
      ELECTRON_OVERRIDE_DIST_PATH: home,
      DISPLAY: display,
      WAYLAND_DISPLAY: '',
    }
    const whetstone = spawn(process.execPath, [bin], { env: { ...process.env, ...env } })
    const exited = once(whetstone, 'exit')
    let printed = ''
    for (const stream of [whetstone.stdout, whetstone.stderr]) stream.on('data', (text) => (printed += text))
    try {
      await expect.poll(() => printed).toContain('token=')
      expect(printed).toContain(obstacle)
      expect(await (await fetch(printed.match(/http:\S+/)[0])).text()).toContain('<script type="module"')
    } finally {
      whetstone.kill()
    }
    expect(await exited).toEqual([0, null])
  })
