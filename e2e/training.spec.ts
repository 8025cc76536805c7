import AxeBuilder from '@axe-core/playwright'
import { python } from '#test/tools'
import { callEngine } from './engine'
import { expect, test } from './fixtures'
import { Workbench } from './workbench'

process.env.WHETSTONE_PYTHON = python

test('a preset is trained, stopped, resumed, judged, applied and verified', async ({ window }) => {
  const suite = { round: { width: 32, depth: 4 }, mlps: { kind: 'seed', seed: '42', count: 3 } }
  const bench = await Workbench.under(window, { suite, backend: 'cpu' })
  const main = window.getByRole('main')
  const button = (name) => main.getByRole('button', { name, exact: true })
  await bench.openPreset('covariance')
  await bench.goTo('Experiments')
  await main.getByRole('radio', { name: 'Train' }).click()

  await bench.fill('Minutes', 'five')
  await expect(main.getByLabel('Minutes')).toHaveAttribute('aria-invalid', 'true')
  await expect(window.getByRole('banner')).toContainText('2 blocks')
  await expect.poll(async () => (await bench.pipeline()).blocks).toHaveLength(2)
  await main.getByLabel('Minutes').fill('0.1')
  await button('Train').click()
  await button('Train').click()
  await expect(bench.messages).toContainText('already in the queue')
  await expect(main.getByRole('figure', { name: 'Error while training' })).toBeVisible({ timeout: 60_000 })
  await button('Stop').click()
  await button('Resume').waitFor()
  await window.reload()
  await expect(main).toContainText('Best values so far')
  await button('Resume').click()
  await expect(bench.messages).toContainText('goes on from there')
  await expect(main).toContainText(/× better than covariance/, { timeout: 60_000 })
  const { violations } = await new AxeBuilder({ page: window }).setLegacyMode().analyze()
  expect(violations.map(({ id }) => id)).toEqual([])

  await button('Apply to the pipeline').click()
  const { result } = (await callEngine(window, 'listJobs', {})).findLast(({ kind }) => kind === 'train')
  const trained = ({ blocks, fittedOn }) => [blocks.at(-1).parameters, fittedOn]
  await expect.poll(async () => trained(await bench.pipeline())).toEqual(trained(result.pipeline))

  await bench.goTo('Export')
  await button('Verify').click()
  await expect(window.getByRole('region', { name: 'Official harness' })).toContainText('Verified', {
    timeout: 120_000,
  })
})

test("Newton's method trains a block's numbers, and ranks them", async ({ window }) => {
  const suite = { round: { width: 32, depth: 4 }, mlps: { kind: 'seed', seed: '42', count: 3 } }
  const bench = await Workbench.under(window, { suite, backend: 'cpu' })
  const main = window.getByRole('main')
  await bench.openPreset('scale-in-chain')
  await bench.goTo('Experiments')
  await main.getByRole('radio', { name: 'Train' }).click()
  const ticks = main.getByRole('group', { name: 'What to train' }).getByRole('checkbox')
  await ticks.nth(0).uncheck()
  await ticks.nth(1).check()
  await main.getByLabel('Method').selectOption('newton')
  await main.getByLabel('Minutes').fill('0.05')
  await main.getByRole('button', { name: 'Train', exact: true }).click()
  await expect(main).toContainText('Score on fresh MLPs', { timeout: 60_000 })
  await expect(main.getByRole('region', { name: 'The numbers that are worth most' })).toContainText(
    /\.scale.*%/,
  )
})
