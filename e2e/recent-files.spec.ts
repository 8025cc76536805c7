import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { presetNamed } from './engine'
import { answerDialogsWith, expect, test } from './fixtures'

test('an opened pipeline is under Open Recent after a restart, and saves back without a dialog', async ({
  home,
  launch,
}) => {
  const path = join(home, 'mine & yours.json')
  const first = await launch()
  const firstWindow = await first.firstWindow()
  await firstWindow.waitForLoadState()
  const text = JSON.stringify(await presetNamed(firstWindow, 'covariance'))
  writeFileSync(path, `\uFEFF${text}`)
  await answerDialogsWith(first, path)
  await firstWindow.evaluate(() => desktop.callFiles('open', ['pipeline']))
  await first.close()

  const app = await launch()
  const window = await app.firstWindow()
  await window.waitForLoadState()
  await window.evaluate(() => desktop.onMenuCommand((command) => (self.command = command)))
  await app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu().getMenuItemById('recent').submenu.items[0].click(),
  )
  await expect
    .poll(() => window.evaluate(() => self.command))
    .toEqual({ name: 'open-file', file: { name: 'mine & yours.json', path, text } })

  await answerDialogsWith(app, '')
  await window.evaluate(
    (path) => desktop.callFiles('save', ['pipeline', { name: '', path, content: 'saved' }]),
    path,
  )
  expect(readFileSync(path, 'utf8')).toBe('saved')
})
