// `npm run screenshot` remakes the README's picture from the real app: the champion, run after the rung before it.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { projectRoot } from '#test/tools'
import setUp from '../e2e/global-setup'
import { launchApp } from '../e2e/launch'
import { Workbench } from '../e2e/workbench'

const tearDown = await setUp()
const home = mkdtempSync(join(tmpdir(), 'whetstone-screenshot-'))
const app = await launchApp(home)
try {
  const page = await app.firstWindow()
  const bench = new Workbench(page)
  await page.setViewportSize({ width: 1440, height: 900 })
  await bench.meter.waitFor()
  await bench.command('theme: dark')
  for (const preset of ['readout-scale', 'champion']) {
    await bench.openPreset(preset)
    await bench.runAndWait()
  }
  await bench.card('points').click()
  await page.locator('.katex').waitFor()
  await page.getByRole('figure', { name: 'Error by layer' }).waitFor()
  await page.mouse.move(0, 0)
  await page.evaluate(() => document.fonts.ready)
  await page.screenshot({ path: join(projectRoot, 'docs', 'workbench.png'), animations: 'disabled' })
} finally {
  await app.close()
  tearDown()
  rmSync(home, { recursive: true })
}
