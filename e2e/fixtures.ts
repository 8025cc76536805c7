// A test asks for `window` (the real Electron window) or `tab` (a browser against `whetstone serve`).
// Each gets an empty profile, and fails if its page throws or breaks the content security policy.
/* eslint-disable no-empty-pattern -- Playwright reads a fixture's dependencies from its pattern. */
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { chromium, test as base, expect, type ElectronApplication, type Page } from '@playwright/test'
import { findChromium, projectRoot } from '#test/tools'
import { findElectron, hasDisplay } from '../src-main/server/find-electron'
import { launchApp } from './launch'

export const bin = join(projectRoot, 'bin', 'whetstone.js')

/** Runs a command in `home`, on its store, and gives what it prints. */
export async function whetstone<Printed>(home: string, args: string[]): Promise<Printed> {
  const env = { ...process.env, WHETSTONE_HOME: home }
  const { stdout } = await promisify(execFile)(process.execPath, [bin, ...args, '--json'], { cwd: home, env })
  return JSON.parse(stdout)
}

interface SharedApp {
  app: ElectronApplication
  window: Page
  home: string
}

interface Served {
  /** The address that it printed. */
  url: URL
  stop(signal?: NodeJS.Signals): Promise<unknown>
}

interface Fixtures {
  /** One app and profile for all the tests that ask for it, where a launch each would take too long. */
  shared: SharedApp
  /** WHETSTONE_HOME, and a place for the test's own files. */
  home: string
  /** Starts the app on `home`. Call it again after closing the app to test a restart. */
  launch: () => Promise<ElectronApplication>
  app: ElectronApplication
  window: Page
  /** Starts `whetstone serve` on `home`. Call it again with the same port to test a restart. */
  serve: (port?: string) => Promise<Served>
  served: Served
  /** Its context opens further tabs of the same browser. */
  tab: Page
  /** Uncaught errors and policy violations so far. A test that causes some on purpose empties it. */
  pageFaults: string[]
}

export const test = base.extend<Fixtures, { sharedApp: SharedApp & { faults: string[] } }>({
  sharedApp: [
    async ({}, use) => {
      skipWithoutElectron()
      await withHome(async (home) => {
        const app = await launchApp(home)
        const faults: string[] = []
        await use({ app, home, faults, window: await windowOf(app, faults) })
        await app.close()
      })
    },
    { scope: 'worker' },
  ],

  shared: async ({ sharedApp }, use) => {
    await use(sharedApp)
    expect(sharedApp.faults.splice(0)).toEqual([])
  },

  home: async ({}, use) => withHome(use),

  pageFaults: async ({}, use) => {
    const faults: string[] = []
    await use(faults)
    expect(faults).toEqual([])
  },

  launch: async ({ home }, use) => {
    skipWithoutElectron()
    const apps: ElectronApplication[] = []
    await use(async () => {
      apps.push(await launchApp(home))
      return apps.at(-1)!
    })
    for (const app of apps) await app.close()
  },

  app: async ({ launch }, use) => use(await launch()),

  window: async ({ app, pageFaults }, use) => use(await windowOf(app, pageFaults)),

  serve: async ({ home }, use) => {
    const servers: Served[] = []
    await use(async (port = '0') => {
      const server = spawn(process.execPath, [bin, 'serve', '--port', port, '--json'], {
        env: { ...process.env, WHETSTONE_HOME: home },
        stdio: ['ignore', 'pipe', 'inherit'],
      })
      const exited = once(server, 'exit')
      const [printed] = await once(server.stdout, 'data')
      const stop: Served['stop'] = (signal) => (server.kill(signal), exited)
      servers.push({ url: new URL(JSON.parse(String(printed)).url), stop })
      return servers.at(-1)!
    })
    for (const server of servers) await server.stop()
  },

  served: async ({ serve }, use) => use(await serve()),

  tab: async ({ served, pageFaults }, use) => {
    const executablePath = findChromium()
    test.skip(!executablePath, 'Needs Chromium')
    const browser = await chromium.launch({ executablePath })
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } })
    const tab = await context.on('page', (page) => watchForFaults(page, pageFaults)).newPage()
    await tab.goto(served.url.href)
    await use(tab)
    await browser.close()
  },
})

export { expect }

function skipWithoutElectron(): void {
  test.skip(!hasDisplay() || !findElectron(), 'Needs Electron and a display')
}

async function withHome(use: (home: string) => Promise<void>): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'whetstone-e2e-'))
  await use(home)
  rmSync(home, { recursive: true, force: true, maxRetries: 5 })
}

async function windowOf(app: ElectronApplication, faults: string[]): Promise<Page> {
  const window = await app.firstWindow()
  watchForFaults(window, faults)
  await window.waitForLoadState()
  return window
}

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

/** The ids of the app's utility processes of one kind. */
export function processesOf(app: ElectronApplication, kind: 'engine' | 'worker'): Promise<number[]> {
  return app.evaluate(
    ({ app }, name) => app.getAppMetrics().flatMap((found) => (found.name === name ? [found.pid] : [])),
    `Whetstone ${kind}`,
  )
}

/** Clicks a native menu item by its id, such as `save`. */
export async function clickMenu(app: ElectronApplication, id: string): Promise<void> {
  await app.evaluate(({ Menu }, id) => Menu.getApplicationMenu()!.getMenuItemById(id)!.click(), id)
}
