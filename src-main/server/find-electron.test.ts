import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { findElectron } from './find-electron'

test.each([
  ['darwin', 'Electron.app/Contents/MacOS/Electron'],
  ['win32', 'electron.exe'],
  ['linux', 'electron'],
] as const)('a copy of Electron for %s is found where its own installer puts it', (platform, path) => {
  const installer = createRequire(import.meta.url).resolve('electron/install.js')
  expect(readFileSync(installer, 'utf8')).toContain(`return '${path}'`)
  const folder = scratchFolder()
  vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(findElectron(platform)).toBeUndefined()
  mkdirSync(dirname(join(folder, path)), { recursive: true })
  writeFileSync(join(folder, path), '')
  expect(findElectron(platform)).toBe(join(folder, path))
})
