import AxeBuilder from '@axe-core/playwright'
import { expect, test } from './fixtures'
import { Workbench } from './workbench'

const conditions = {
  suite: { round: { width: 64, depth: 4 }, mlps: { kind: 'seed', seed: '42', count: 6 } },
  truth: { samples: 100_000 },
  backend: 'cpu',
}

test('an ablation, a scaling study and a paired sweep are drawn, applied and kept', async ({ window }) => {
  const bench = await Workbench.under(window, conditions)
  const main = window.getByRole('main')
  const choose = (name) => main.getByRole('radio', { name, exact: true }).click()
  const expectAccessible = async () =>
    expect(
      (await new AxeBuilder({ page: window }).setLegacyMode().analyze()).violations.map(({ id }) => id),
    ).toEqual([])
  await bench.goTo('Experiments')

  await choose('Ablate')
  await main.getByRole('checkbox', { name: 'Gaussian points' }).uncheck()
  await main.getByRole('button', { name: 'Ablate 5 blocks' }).click()
  await expect(main.getByRole('region', { name: 'Earlier ablations' })).toContainText('2 changes', {
    timeout: 60_000,
  })
  await expect(main.getByRole('figure', { name: 'What each change does' })).toBeVisible()
  await expectAccessible()
  await main.getByRole('row', { name: 'bypass blend' }).getByRole('button', { name: 'Apply' }).click()
  await expect
    .poll(async () => (await bench.pipeline()).blocks.filter(({ bypass }) => bypass).map(({ id }) => id))
    .toEqual(['blend'])

  await choose('Scale')
  await main.getByLabel('Widths').fill('16, 3.5')
  await expect(main.getByRole('alert')).toContainText('A width is a whole number')
  await bench.fill('Widths', '16, 32, 64')
  await expect(main.getByRole('region', { name: 'Earlier scaling studies' })).toContainText('width', {
    timeout: 60_000,
  })
  await window.reload()
  await expect(main.getByRole('figure', { name: 'MSE against width' })).toContainText(
    /Plain sampling, at equal FLOPs.*exponent -?\d\.\d\d \(/,
  )
  await expectAccessible()
  await main.getByRole('button', { name: 'Delete this study' }).click()
  await expect(main).toContainText('See how the error scales')

  await choose('Sweep')
  await bench.fill('Values', '0.8, 0.9, 1')
  await expect(main.getByRole('figure', { name: 'Paired with the pipeline as it stands' })).toBeVisible({
    timeout: 60_000,
  })
})
