import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { npzBytes } from '../src-main/files/npz'
import { callEngine } from './engine'
import { answerDialogsWith, expect, test } from './fixtures'
import { Workbench } from './workbench'

const patience = { timeout: 60_000 }

test("the Data screen takes a user's own network, and keeps a stopped bake's target", async ({
  app,
  window,
  home,
}) => {
  const button = (name, within = window) => within.getByRole('button', { name, exact: true })
  const row = (name) => window.getByRole('row', { name })
  const suite = { round: { width: 8, depth: 2 }, mlps: { kind: 'list', seeds: ['1', '2'] } }
  const bench = await Workbench.under(window, { suite, truth: { kind: 'official' }, backend: 'cpu' })
  await bench.goTo('Data')

  await test.step('a stopped official bake is offered again after a reload, and Use keeps its target', async () => {
    await window.getByRole('combobox', { name: 'Precision' }).selectOption({ label: 'Plain samples' })
    await bench.fill('As precise as', '1e11')
    await button('Bake').click()
    const isBegun = async () => (await callEngine(window, 'listTruths', {})).some(({ width }) => width === 8)
    await expect.poll(isBegun, patience).toBe(true)
    await button('Stop', window.getByRole('main')).click()
    await window.reload()
    const unfinished = window.getByText(/100,000,000,000 samples\) is unfinished, with 2 MLPs to go/)
    await expect(unfinished).toBeVisible()
    await expect(window.getByText(/2 MLPs to bake: about/)).toBeVisible(patience)
    await button('Use', row(/MLP seed 1 and 1 more stopped short/)).click()
    await expect
      .poll(async () => (await callEngine(window, 'getSettings', {})).conditions.truth)
      .toEqual({ kind: 'official', samples: 1e11 })
    await button('Resume').click()
    await expect(unfinished).toBeHidden()
    await button('Stop', window.getByRole('main')).click()
    await button('Give up').click()
    await expect(unfinished).toBeHidden()
  })

  await test.step('a file that does not show its layout is asked about, and then scored', async () => {
    const path = join(home, 'trained.npz')
    const layer = (shift) => ({
      shape: [4, 4],
      data: new Float32Array(16).map((_, at) => Math.sin(at * at + shift)),
    })
    writeFileSync(path, npzBytes({ W1: layer(1), W2: layer(2) }))
    await answerDialogsWith(app, path)
    await window.getByRole('combobox', { name: 'MLPs' }).selectOption({ label: 'Your networks' })
    await window.getByText('Choose on the Data screen').click()
    await button('Open weights…').click()
    await expect(button('W @ x, as in PyTorch')).toBeVisible(patience)
    await button('W @ x, as in PyTorch').click()
    await button('Use', row(/trained.npz .* 4×2 1 W @ x/)).click()
    await expect(window.getByRole('banner')).toContainText('trained.npz')
    await bench.run.click()
    await expect
      .poll(() => callEngine(window, 'listRuns', {}), patience)
      .toMatchObject([{ suiteLabel: 'trained.npz' }])
    await bench.goTo('Data')
    await window.getByRole('tab', { name: 'Ground truth' }).click()
    await expect(row(/trained.npz 4×2 1 /)).toBeVisible()
  })
})
