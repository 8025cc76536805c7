// A test asks for `window` (the real Electron window) or `tab` (a browser against `whetstone serve`).
// Each gets an empty profile, and fails if its page throws or breaks the content security policy.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import {
  _electron,
  chromium,
  test as base,
  expect,
  type ElectronApplication,
  type Page,
} from '@playwright/test'
import { findChromium, projectRoot } from '#test/tools'
import { findElectron, hasDisplay } from '../src-main/server/find-electron'

export const bin = join(projectRoot, 'bin', 'whetstone.js')

interface Fixtures {
  /** WHETSTONE_HOME, and a place for the test's own files. */
  home: string
  /** Starts the app on `home`. Call it again after closing the app to test a restart. */
  launch: () => Promise<ElectronApplication>
  app: ElectronApplication
  window: Page
  /** The address that `whetstone serve` printed. */
  served: URL
  tab: Page
  /** Uncaught errors and policy violations so far. A test that causes some on purpose empties it. */
  pageFaults: string[]
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  home: async ({}, use) => {
    const home = mkdtempSync(join(tmpdir(), 'whetstone-e2e-'))
    await use(home)
    rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  },

  // eslint-disable-next-line no-empty-pattern
  pageFaults: async ({}, use) => {
    const faults: string[] = []
    await use(faults)
    expect(faults).toEqual([])
  },

  launch: async ({ home }, use) => {
    const executablePath = hasDisplay() ? findElectron() : undefined
    test.skip(!executablePath, 'Needs Electron and a display')
    const apps: ElectronApplication[] = []
    await use(async () => {
      const app = await _electron.launch({
        executablePath,
        args: [join(projectRoot, process.env.WHETSTONE_OUT ?? 'out', 'main', 'app.js')],
        env: { ...process.env, WHETSTONE_HOME: home },
      })
      apps.push(app)
      return app
    })
    for (const app of apps) await app.close()
  },

  app: async ({ launch }, use) => use(await launch()),

  window: async ({ app, pageFaults }, use) => {
    const window = await app.firstWindow()
    watchForFaults(window, pageFaults)
    await window.waitForLoadState()
    await use(window)
  },

  served: async ({ home }, use) => {
    const server = spawn(process.execPath, [bin, 'serve', '--port', '0', '--json'], {
      env: { ...process.env, WHETSTONE_HOME: home },
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    const exited = once(server, 'exit')
    const [printed] = await once(server.stdout, 'data')
    await use(new URL(JSON.parse(String(printed)).url))
    server.kill()
    await exited
  },

  tab: async ({ served, pageFaults }, use) => {
    const executablePath = findChromium()
    test.skip(!executablePath, 'Needs Chromium')
    const browser = await chromium.launch({ executablePath })
    const tab = await browser.newPage({ viewport: { width: 1440, height: 900 } })
    watchForFaults(tab, pageFaults)
    await tab.goto(served.href)
    await use(tab)
    await browser.close()
  },
})

export { expect }

function watchForFaults(page: Page, faults: string[]): void {
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) faults.push(message.text())
  })
}

/** Makes every native open and save dialog answer with this path. */
export async function answerDialogsWith(app: ElectronApplication, path: string): Promise<void> {
  await app.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] })
    dialog.showSaveDialog = async () => ({ canceled: false, filePath: path })
  }, path)
}

/** Clicks a native menu item by its id, such as `save`. */
export async function clickMenu(app: ElectronApplication, id: string): Promise<void> {
  await app.evaluate(({ Menu }, id) => Menu.getApplicationMenu()!.getMenuItemById(id)!.click(), id)
}
