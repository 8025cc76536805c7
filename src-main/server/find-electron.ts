import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const DOWNLOAD_PATIENCE_MS = 10 * 60_000

/** Electron's executable, which its package downloads on first use; undefined if that fails. */
export function findElectron(): string | undefined {
  const require = createRequire(import.meta.url)
  const folder = dirname(require.resolve('electron'))
  if (!process.env.ELECTRON_OVERRIDE_DIST_PATH && !existsSync(join(folder, 'path.txt'))) {
    console.error('Downloading Electron, once…')
    // The package would do this itself, but answers a failure with pages of stack trace.
    const { status } = spawnSync(process.execPath, [join(folder, 'install.js')], {
      stdio: 'ignore',
      timeout: DOWNLOAD_PATIENCE_MS,
    })
    if (status !== 0) return undefined
  }
  const executable: string = require('electron')
  return existsSync(executable) ? executable : undefined
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}
