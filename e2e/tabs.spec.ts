// One profile in a browser, with a second tab, a reload and a restart of `whetstone serve`.
import { expect, test } from './fixtures'
import { Workbench } from './workbench'

test('nothing typed is lost or misfiled between tabs, downloads and restarts', async ({
  tab,
  served,
  serve,
}) => {
  const one = new Workbench(tab)
  const rows = ({ page }) => page.getByLabel('Rows', { exact: true })
  const hypothesis = ({ page }) => page.getByLabel('Hypothesis for the next run')
  const openTab = async ({ href }) => {
    const page = await tab.context().newPage()
    await page.goto(href)
    return new Workbench(page)
  }
  async function expectDrafts({ page }, texts) {
    await page.keyboard.press('ControlOrMeta+P')
    await expect(page.getByRole('region', { name: 'Drafts' }).getByRole('listitem')).toContainText(texts)
    await page.keyboard.press('Escape')
  }
  tab.on('dialog', (leaving) => leaving.accept())
  await tab.getByRole('button', { name: /^Round:/ }).click()
  await tab.getByRole('radio', { name: 'Custom' }).click()
  for (const [label, text] of Object.entries({ Width: '16', Depth: '3', 'Truth samples': '20000' }))
    await one.fill(label, text)
  await tab.keyboard.press('Escape')
  await one.fill('Pipeline name', 'first')
  await one.fill('Rows', '111')
  await hypothesis(one).fill('fewer rows will do')

  const two = await openTab(served.url)
  await test.step('a second tab works on a copy, and each reloads as it was', async () => {
    await expect(rows(two)).toHaveValue('111')
    await two.fill('Pipeline name', 'second')
    await two.fill('Rows', '222')
    await hypothesis(two).fill('')
    await expectDrafts(two, [/first.*Open in another window/])
    await tab.reload()
    await expect(rows(one)).toHaveValue('111')
    await expect(hypothesis(one)).toHaveValue('fewer rows will do')
  })

  await test.step("a second tab's survey leaves the first's charts alone", async () => {
    const charts = ({ page }) => page.getByText(/^Mean .* and deviation/)
    await one.goTo('Network')
    await expect(charts(one)).toBeVisible()
    await expect(tab.getByRole('contentinfo')).toContainText('Queue idle')
    const before = await charts(one).innerText()
    await two.goTo('Network')
    await two.page.getByLabel('MLP', { exact: true }).selectOption({ label: 'MLP 2' })
    await expect(charts(two)).toBeVisible()
    await expect(charts(two)).not.toHaveText(before)
    await expect(tab.getByRole('contentinfo')).toContainText('Queue idle')
    await expect(charts(one)).toHaveText(before)
    for (const bench of [one, two]) await bench.goTo('Build')
  })

  await test.step('a download, which the browser may refuse, leaves the draft', async () => {
    const download = two.page.waitForEvent('download')
    await two.page.keyboard.press('ControlOrMeta+S')
    await (await download).cancel()
    await expect(two.messages).toContainText("Sent second.json to the browser's downloads")
    await two.openPreset('covariance')
    await expectDrafts(one, [/second/])
    await two.page.close()
  })

  await one.goTo('Experiments')
  await tab.getByRole('radio', { name: 'Fit' }).click()
  await one.fill('Most steps', '1')
  await expect(tab.getByRole('button', { name: 'Compare', exact: true })).toHaveCount(2)
  await one.goTo('Build')
  const notice = tab.getByRole('alert').filter({ hasText: 'this browser keeps your edits' })

  let again
  await test.step('a tab says what became of its server, and goes on once the new address is open', async () => {
    await served.stop('SIGKILL')
    await expect(notice).toContainText('has stopped')
    await one.fill('Rows', '333')
    again = await serve(served.url.port)
    await expect(notice).toContainText('has started again')
    const three = await openTab(again.url)
    await expect(notice).toBeHidden()
    await three.meter.waitFor()
    await three.page.close()
    await one.runAndWait()
  })

  await test.step('edits that waited outlive their tab, and a fit outlives its engine', async () => {
    await again.stop()
    await one.fill('Rows', '444')
    await expect(tab.getByRole('contentinfo')).toContainText('not stored yet')
    await tab.goto((await serve(served.url.port)).url.href)
    await expect(rows(one)).toHaveValue('444')
    await one.goTo('Experiments')
    await tab.getByRole('button', { name: 'Apply to the pipeline' }).click()
    await expect(one.messages).toContainText('Applied to first.')
  })
})
