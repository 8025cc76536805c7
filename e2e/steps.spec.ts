import { expect, test } from './fixtures'
import { Workbench } from './workbench'

test('a formula step wires into a chain, and a value that the chain lacks is named', async ({ shared }) => {
  const bench = await Workbench.reset(shared.window)
  await bench.openPreset('cumulant-chain')
  await bench.addBlock('formula step', await bench.place(0.2, 0.75))
  await bench.wire('formula-step.steps', 'chain.steps')
  await bench.fill('Expression', 'mean + 0.01 * skew')
  await expect.poll(async () => JSON.stringify(await bench.pipeline())).toContain('"steps":"formula-step"')
  await expect(bench.run).toBeEnabled()

  await bench.fill('Value', 'skwe')
  await bench.showTab('Problems')
  await expect(
    shared.window.getByText('A step replaces "skwe", which this block does not publish').first(),
  ).toBeVisible()
  await expect(bench.run).toBeDisabled()
})
