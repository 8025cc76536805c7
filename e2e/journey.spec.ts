import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { whest } from '#test/tools'
import { whestAll } from '#test/whest'
import { callEngine, presetNamed } from './engine'
import { answerDialogsWith, clickMenu, expect, test } from './fixtures'
import { middleOf, Workbench } from './workbench'

test('the champion is wired by hand, run, compared, exported and accepted by whest validate', async ({
  shared,
}) => {
  test.skip(!whest, 'Needs the official harness')
  const { app, home, window: page } = shared
  const bench = await Workbench.reset(page)

  await test.step('from an empty canvas', async () => {
    await clickMenu(app, 'new')
    await expect(bench.canvas).toContainText('Double-click to add a block')
    await expect(bench.run).toBeDisabled()
    await bench.addBlock('network', await bench.place(0.11, 0.25))
    await bench.addBlock('covariance propagation', await bench.place(0.34, 0.2))
    await bench.addBlock('readout scale', await bench.place(0.57, 0.2))
    await bench.addBlock('gaussian points', await bench.place(0.11, 0.7))
    await bench.addBlock('forward pass', await bench.place(0.36, 0.68))
    await bench.addBlock('adaptive blend', await bench.place(0.72, 0.6))
    await bench.wire('network.network', 'covariance-propagation.network')
    await bench.wire('covariance-propagation.estimate', 'readout-scale.estimate')
    await bench.wire('readout-scale.estimate', 'adaptive-blend.analytic')
    await bench.wire('network.network', 'forward.network')
    await bench.wire('gaussian-points.points', 'forward.points')
    await bench.wire('forward.estimate', 'adaptive-blend.sampled')
    await bench.wire('adaptive-blend.estimate', '_output.estimate')
    await page.keyboard.press('Escape')
    await bench.fill('Pipeline name', 'by hand')
    await bench.fill('Scale', '0.99187')
  })

  await test.step('the meter passes 10% and 100% and comes back', async () => {
    await expect(bench.meter).toContainText('under 10% earns nothing more')
    const slider = page.getByLabel('Rows, slider')
    const [middle, { x, width }] = [await middleOf(slider), await slider.boundingBox()]
    await bench.hold(middle, { x: x + 0.75 * width, y: middle.y })
    await expect(bench.meter).toContainText('Taxed')
    await page.mouse.move(x + width, middle.y)
    await expect(bench.meter).toContainText('Over budget: predictions get zeroed')
    await page.mouse.up()
    await bench.fill('Rows', '5500')
    await bench.expectShare(/^9\.\d%$/)
  })

  const runIds = await test.step('it is the champion, and scores as the write-up says', async () => {
    const id = await bench.runAndWait()
    const run = await callEngine(page, 'getRun', { id })
    const champion = await callEngine(page, 'check', {
      pipeline: await presetNamed(page, 'champion'),
      round: { round: 'phase1' },
    })
    expect(run.bill.flops).toBe(champion.bill.flops)
    expect(Number(await bench.score.innerText()) / 3.42e-7).toBeCloseTo(1, 1)
    await expect(page.getByRole('figure', { name: 'Error by layer' })).toBeVisible()
    await bench.openPreset('covariance')
    return [await bench.runAndWait(), id]
  })

  await test.step('it beats covariance', async () => {
    await bench.goTo('Runs')
    for (const id of runIds) await page.getByLabel(`Select run ${id}`, { exact: true }).check()
    await page.getByRole('main').getByRole('button', { name: 'Compare', exact: true }).click()
    await expect(page.getByTestId('verdict').first()).toContainText(
      /by hand is 2\d× better|covariance is 2\d× worse/,
    )
  })

  await test.step('the official harness accepts its export', async () => {
    await page.keyboard.press('ControlOrMeta+P')
    await page
      .getByRole('region', { name: 'Drafts' })
      .getByRole('button', { name: /by hand/ })
      .click()
    await expect(bench.standing).toHaveText(`Run ${runIds[1]}`)
    await bench.goTo('Export')
    const folder = join(home, 'by-hand')
    await answerDialogsWith(app, folder)
    await page.getByRole('button', { name: 'Export to folder' }).click()
    await expect(bench.messages).toContainText('Exported to')
    const estimator = join(folder, 'estimator.py')
    expect(readFileSync(estimator, 'utf8')).toContain('by hand')
    const { validate } = whestAll({ validate: ['validate', '--estimator', estimator] })
    expect({ status: validate.status, ...JSON.parse(validate.stdout) }).toMatchObject({ status: 0, ok: true })
  })
})

test('an empty profile is one click from a score, and killing the app loses neither that run nor an edit', async ({
  app,
  window,
  launch,
}) => {
  const bench = new Workbench(window)
  await bench.expectShare(/^9\.\d%$/)
  await bench.runAndWait()
  await expect(window.getByRole('region', { name: 'Score' })).toContainText('Reused the stored ground truth')
  const score = await bench.score.innerText()
  await window.getByLabel('Results height').press('ArrowUp')
  const height = await window.getByLabel('Results height').getAttribute('aria-valuenow')
  await bench.fill('Rows', '40000')
  await expect(bench.standing).toHaveText('Out of date')

  const killed = app.waitForEvent('close')
  app.process().kill('SIGKILL')
  await killed
  const page = await (await launch()).firstWindow()
  await expect(page.getByLabel('Rows', { exact: true })).toHaveValue('40000')
  await expect(page.getByTestId('score')).toHaveText(score)
  await expect(page.getByLabel('Results height')).toHaveAttribute('aria-valuenow', height)
  await expect(page).toHaveTitle('• champion – Whetstone')
})

test('in a browser, a preset is edited, run and saved', async ({ tab }) => {
  const bench = new Workbench(tab)
  await bench.meter.waitFor()
  await bench.openPreset('readout-scale')
  await bench.fill('Scale', '1')
  await bench.runAndWait()
  // With the scale at 1, this is the write-up's covariance baseline.
  expect(Number(await bench.score.innerText()) / 8.8e-6).toBeCloseTo(1, 1)
  const download = tab.waitForEvent('download')
  await tab.keyboard.press('ControlOrMeta+S')
  const { blocks } = JSON.parse(readFileSync(await (await download).path(), 'utf8'))
  expect(blocks.at(-1).parameters).toEqual({ scale: 1 })
})
