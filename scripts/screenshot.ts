// `npm run screenshot [-- NAME…]` takes the docs' pictures in the real window, on a new profile.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect as expectSoon } from '@playwright/test'
import UPNG from 'upng-js'
import { formatBytes } from '#shared/format'
import { projectRoot, python } from '#test/tools'
import setUp from '../e2e/global-setup'
import { launchApp } from '../e2e/launch'
import { Workbench } from '../e2e/workbench'
import { scenes, suite } from './scenes'

const expect = expectSoon.configure({ timeout: 120_000 })
const folder = join(projectRoot, 'docs', 'pictures')
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(scenes)
if (!names.every((name) => Object.hasOwn(scenes, name))) {
  console.error(`Name pictures among: ${Object.keys(scenes).join(', ')}.`)
  process.exit(1)
}

/** A screen has few colours, so a palette loses nothing that shows, at a third of the size. */
function withPalette(png: Buffer): Buffer {
  const image = UPNG.decode(new Uint8Array(png).buffer)
  return Buffer.from(UPNG.encode(UPNG.toRGBA8(image), image.width, image.height, 256))
}

/** With no job, message, tooltip or stale figure in the way. */
async function pictureOf({ page, messages }: Workbench): Promise<Buffer> {
  await expect(page.getByRole('contentinfo')).toContainText('Queue idle')
  await expect(page.locator('.stale').or(page.getByText('Working it out'))).toHaveCount(0)
  await page.mouse.move(0, 0)
  await expect(messages.getByRole('button')).toHaveCount(0)
  await page.evaluate(() => {
    ;(document.activeElement as HTMLElement).blur()
    return document.fonts.ready
  })
  return withPalette(await page.screenshot({ animations: 'disabled' }))
}

process.env.WHETSTONE_PYTHON ??= python
const tearDown = await setUp()
const home = mkdtempSync(join(tmpdir(), 'whetstone-screenshot-'))
const app = await launchApp(home)
try {
  const page = await app.firstWindow()
  page.setDefaultTimeout(120_000)
  await page.setViewportSize({ width: 1440, height: 900 })
  await page.emulateMedia({ colorScheme: 'light', reducedMotion: 'reduce' })
  mkdirSync(folder, { recursive: true })
  for (const name of names) {
    const bench = await Workbench.under(page, { suite })
    await bench.goTo('Build')
    await scenes[name](bench, app, home)
    const picture = await pictureOf(bench)
    writeFileSync(join(folder, `${name}.png`), picture)
    console.log(`docs/pictures/${name}.png, ${formatBytes(picture.length)}`)
  }
} finally {
  await app.close()
  tearDown()
  rmSync(home, { recursive: true })
}
