import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { presetNamed } from './engine'
import { clickMenu, expect, test } from './fixtures'
import { Workbench } from './workbench'

/** Makes the native dialogs answer with a path, or cancel, and note where each was told to open. */
function answer(app, path) {
  return app.evaluate(({ dialog }, path) => {
    globalThis.opened = []
    dialog.showOpenDialog = dialog.showSaveDialog = async (_window, { defaultPath }) => {
      opened.push(defaultPath)
      return { canceled: !path, filePaths: path ? [path] : [], filePath: path }
    }
  }, path)
}
const expectOpenedAt = (app, paths) => expect.poll(() => app.evaluate(() => opened)).toEqual(paths)

test('Open, Save and Trust go through native dialogs, which remember their folder over a restart', async ({
  home,
  launch,
}) => {
  const folder = join(home, 'work')
  const path = join(folder, 'mine & yours.json')
  mkdirSync(folder)
  const first = await launch()
  const before = new Workbench(await first.firstWindow())
  await before.meter.waitFor()
  const mine = {
    ...(await presetNamed(before.page, 'monte-carlo')),
    name: 'mine',
    format: 2,
    round: 'warmup',
  }
  writeFileSync(path, `\uFEFF${JSON.stringify(mine)}`)
  await answer(first, path)
  await clickMenu(first, 'open')
  await expect(before.messages).toContainText('The round is now Warm-up')
  await before.openPreset('champion')
  await first.close()

  const app = await launch()
  const bench = new Workbench(await app.firstWindow())
  const status = bench.page.getByRole('contentinfo')
  await bench.meter.waitFor()
  await app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu().getMenuItemById('recent').submenu.items[0].click(),
  )
  await expect(bench.page).toHaveTitle('mine – Whetstone')
  await bench.fill('Rows', '777')

  await test.step('a dialog that is cancelled changes nothing', async () => {
    await answer(app, '')
    for (const item of ['open', 'save-as']) await clickMenu(app, item)
    await bench.command('your own blocks')
    await bench.page.getByRole('button', { name: 'Trust a folder' }).click()
    await expectOpenedAt(app, [folder, join(folder, 'mine.json'), folder])
    await bench.page.keyboard.press('Escape')
    await expect(status).toContainText('edits kept as a draft')
  })

  await test.step('a save that fails is not called saved', async () => {
    await answer(app, folder)
    await clickMenu(app, 'save-as')
    await expect(bench.messages).toContainText(`Cannot save ${folder}`)
    await expect(status).toContainText('edits kept as a draft')
  })

  await test.step('Save goes back to the file with no dialog, and writes its round', async () => {
    await answer(app, '')
    await clickMenu(app, 'save')
    await expect(status).toContainText('mine & yours.json, saved')
    await expectOpenedAt(app, [])
    const { round, blocks } = JSON.parse(readFileSync(path, 'utf8'))
    expect([round, blocks.find(({ id }) => id === 'points').parameters.rows]).toEqual(['warmup', 777])
  })
})
