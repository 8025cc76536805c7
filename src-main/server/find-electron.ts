import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const DOWNLOAD_PATIENCE_MS = 10 * 60_000
/** Within a copy of Electron. Its package learns these only from a download of its own. */
const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
}

/** Electron's executable, which its package downloads on first use; undefined if that fails. */
export function findElectron(platform = process.platform): string | undefined {
  const copy = process.env.ELECTRON_OVERRIDE_DIST_PATH
  const executable = copy ? join(copy, EXECUTABLES[platform] ?? 'electron') : downloadedElectron()
  return executable && existsSync(executable) ? executable : undefined
}

function downloadedElectron(): string | undefined {
  const require = createRequire(import.meta.url)
  const folder = dirname(require.resolve('electron'))
  if (!existsSync(join(folder, 'path.txt'))) {
    console.error('Downloading Electron, once…')
    // The package would do this itself, but answers a failure with pages of stack trace.
    const { status } = spawnSync(process.execPath, [join(folder, 'install.js')], {
      stdio: 'ignore',
      timeout: DOWNLOAD_PATIENCE_MS,
    })
    if (status !== 0) return undefined
  }
  return require('electron')
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}
