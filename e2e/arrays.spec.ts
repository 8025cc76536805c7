import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { withNudge } from '#test/arrays-page'
import { npzBytes } from '../src-main/files/npz'
import { answerDialogsWith, clickMenu, expect, test, whetstone } from './fixtures'
import { Workbench } from './workbench'

function furnish(home) {
  withNudge(home)
  const layer = (shape) => ({ shape, data: new Float32Array(128).fill(0.5) })
  writeFileSync(join(home, 'torch.npz'), npzBytes({ '0.weight': layer([16, 8]), '2.weight': layer([8, 16]) }))
}

const fieldOf = ({ inspector }, name) => inspector.locator(`[data-field="parameter:${name}"]`)

test('an array is loaded in the inspector, and stays through a copy, a reload and its files', async ({
  home,
  app,
  window,
}) => {
  furnish(home)
  const bench = new Workbench(window)
  const outer = fieldOf(bench, 'outer')
  const through = async (path, act) => answerDialogsWith(app, join(home, path)).then(act)
  await bench.meter.waitFor()
  await through('nudged.json', () => clickMenu(app, 'open'))
  await bench.card('nudge').click()
  await expect(outer).toContainText(/8×16.*Not trained.*128 values, RMS 0\./)

  await through('torch.npz', () => outer.getByRole('button', { name: 'Load' }).click())
  await window.getByRole('dialog').getByRole('button', { name: '2.weight' }).click()
  await expect(outer).toContainText(/Loaded from torch\.npz.*RMS 0\.5\./)
  rmSync(join(home, 'torch.npz'))
  await bench.fill('hidden', '4')
  await expect(outer.getByRole('alert')).toContainText(/outer is 8×16, .* must be 8×4/)
  await bench.fill('hidden', '16')

  await bench.card('nudge').click()
  await window.keyboard.press('ControlOrMeta+C')
  await window.keyboard.press('ControlOrMeta+V')
  await bench.card('nudge-2').waitFor()
  await expect.poll(async () => (await bench.pipeline()).blocks.length).toBe(4)
  await window.reload()
  await bench.card('nudge-2').click()
  await expect(outer).toContainText(/Loaded from torch\.npz.*RMS 0\.5\./)

  await through('mine.json', () => clickMenu(app, 'save-as'))
  await expect(bench.messages).toContainText('Saved mine.json and the .npz of its arrays')
  const listed = await whetstone(home, ['arrays', 'mine.json'])
  expect(listed.filter(({ rms }) => rms === 0.5).map(({ name }) => name)).toEqual([
    'nudge.outer',
    'nudge-2.outer',
  ])
  await bench.openPreset('champion')
  renameSync(join(home, 'mine.npz'), join(home, 'away.npz'))
  await clickMenu(app, 'open')
  await expect(bench.messages).toContainText('mine.npz, which holds the arrays of mine.json')
  renameSync(join(home, 'away.npz'), join(home, 'mine.npz'))
  await clickMenu(app, 'open')
  await expect(window).toHaveTitle('nudged – Whetstone')
})

test('a browser opens both files at once, and downloads both', async ({ home, tab }) => {
  const elsewhere = join(home, 'elsewhere')
  ;[home, elsewhere].forEach(furnish)
  await whetstone(elsewhere, [
    'show',
    'nudged.json',
    '--set',
    'nudge.outer=torch.npz:2.weight',
    '--output',
    'mine.json',
  ])
  const bench = new Workbench(tab)
  async function open(...names) {
    const [chooser] = await Promise.all([
      tab.waitForEvent('filechooser'),
      tab.keyboard.press('ControlOrMeta+O'),
    ])
    await chooser.setFiles(names.map((name) => join(elsewhere, name)))
  }
  // Choosers are caught only some time after the first listener comes.
  tab.on('filechooser', () => {})
  await bench.meter.waitFor()
  await open('mine.json')
  await expect(bench.messages).toContainText('Its arrays are in mine.npz. Choose both files at once.')
  await open('mine.npz', 'mine.json')
  await bench.card('nudge').click()
  await expect(fieldOf(bench, 'outer')).toContainText('RMS 0.5.')

  const folder = join(home, 'downloads')
  mkdirSync(folder)
  tab.on('download', async (download) =>
    copyFileSync(await download.path(), join(folder, download.suggestedFilename())),
  )
  await tab.keyboard.press('ControlOrMeta+S')
  await expect.poll(() => readdirSync(folder).sort()).toEqual(['nudged.json', 'nudged.npz'])
  expect(readFileSync(join(folder, 'nudged.npz'))).toEqual(readFileSync(join(elsewhere, 'mine.npz')))
  expect(JSON.parse(readFileSync(join(folder, 'nudged.json'), 'utf8')).arrays).toBe('nudged.npz')
})
