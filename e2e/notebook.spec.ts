import { madeUpRun } from '#test/runs'
import { saveRun } from '../src-main/store/runs'
import { openStore } from '../src-main/store/store'
import { callEngine } from './engine'
import { expect, test } from './fixtures'
import { Workbench } from './workbench'

test('with 1,000 runs sort and search cover them all, no number is cut off, and the view survives a restart', async ({
  home,
  launch,
}) => {
  const store = openStore(home)
  store.transaction(() => {
    for (let id = 1; id <= 1000; id++) {
      const size = id === 500 ? 1.11e-113 : 1e-9 * (1 + ((id * 37) % 1000))
      saveRun(store, madeUpRun(id, { parentId: id - 1 || null, layerMse: [size], floor: size / 100 }))
    }
  })
  store.close()

  let app = await launch()
  let page = await app.firstWindow()
  const rows = () => page.getByRole('grid').getByRole('row')
  const glyph = () => rows().nth(1).locator('.swatch').innerHTML()
  const divider = () => page.getByRole('separator', { name: 'Height of the chart' })
  await new Workbench(page).goTo('Runs')
  await expect(rows().nth(1)).toContainText('run 1000')
  expect(await rows().count()).toBeLessThan(40)

  await page.getByLabel('Search runs').fill('#77 ')
  await expect(page.getByRole('grid')).toHaveAttribute('aria-rowcount', '12')
  await page.getByLabel('Search runs').fill('')
  await page.getByRole('button', { name: 'Score', exact: true }).click()
  await expect(rows().nth(1)).toContainText(/run 500.*1\.22e-114/)

  await page.getByRole('button', { name: 'Columns' }).click()
  await page.getByRole('dialog').getByLabel('MSE').check()
  await page.keyboard.press('Escape')
  const cutOff = await page
    .locator('[role=gridcell] > .number')
    .evaluateAll((numbers) =>
      numbers
        .filter((number) => number.scrollWidth > number.parentElement!.clientWidth)
        .map((number) => number.textContent),
    )
  expect(cutOff).toEqual([])
  await divider().press('ArrowUp')
  const [look, size] = [await glyph(), await divider().getAttribute('aria-valuenow')]
  await expect
    .poll(async () => (await callEngine(page, 'getSettings', {}))['runs.panes'])
    .toMatchObject({ charts: Number(size) })
  await app.close()

  app = await launch()
  page = await app.firstWindow()
  await expect(rows().nth(1)).toContainText('run 500')
  await expect(page.getByRole('columnheader', { name: 'MSE' })).toBeVisible()
  await expect(divider()).toHaveAttribute('aria-valuenow', size!)
  expect(await glyph()).toBe(look)

  await rows().nth(1).click()
  await page.keyboard.press('Delete')
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click()
  await expect(page.getByRole('grid')).toHaveAttribute('aria-rowcount', '1000')
})
