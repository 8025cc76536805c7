// What each of the docs' pictures shows. A scene starts on the Build screen, and needs no other before it.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, type ElectronApplication, type Locator } from '@playwright/test'
import { withNudge } from '#test/arrays-page'
import { projectRoot } from '#test/tools'
import { callEngine } from '../e2e/engine'
import { answerDialogsWith, clickMenu } from '../e2e/fixtures'
import { Workbench } from '../e2e/workbench'
import { writeFiles } from '../src-main/files/write-files'
import { npzBytes } from '../src-main/files/npz'

const main = ({ page }: Workbench): Locator => page.getByRole('main')
const button = (bench: Workbench, name: string): Locator =>
  main(bench).getByRole('button', { name, exact: true })
const chart = (bench: Workbench, name: string): Promise<void> =>
  main(bench).getByRole('figure', { name }).first().waitFor()

export const suite = { round: { round: 'phase1' }, mlps: { kind: 'seed', seed: '42', count: 8 } }

async function scored(bench: Workbench, preset: string): Promise<void> {
  await Workbench.under(bench.page, { suite, repeats: 4 })
  await bench.openPreset(preset)
  await bench.runAndWait()
}

/** Opening a preset may change the round, and with it the MLPs. */
async function inWarmup(bench: Workbench, preset: string): Promise<void> {
  await bench.openPreset(preset)
  await expect.poll(async () => (await bench.pipeline()).name).toBe(preset)
  await Workbench.under(bench.page, { suite: { ...suite, round: { round: 'warmup' } } })
}

async function billed(bench: Workbench, preset: string): Promise<void> {
  await bench.openPreset(preset)
  await bench.showTab('Cost')
  await bench.card('strassen').getByText('saves').waitFor()
  await chart(bench, 'by layer')
}

async function experiment(bench: Workbench, kind: string): Promise<void> {
  await bench.goTo('Experiments')
  await main(bench).getByRole('radio', { name: kind, exact: true }).click()
}

/** Selects rungs of the write-up's ladder on the Runs screen, which replays it the first time. */
async function rungs(bench: Workbench, ...names: string[]): Promise<void> {
  const { page } = bench
  const ladder = async (): Promise<{ id: number; name: string }[]> =>
    (await callEngine(page, 'listRuns', {})).filter(({ hypothesis }) => hypothesis)
  await bench.openPreset('champion')
  await bench.goTo('Runs')
  if ((await ladder()).length === 0) {
    await bench.command("Replay the write-up's ladder")
    await main(bench).getByRole('row', { name: 'phase1-best' }).waitFor({ timeout: 900_000 })
  }
  const runs = await ladder()
  for (const [index, name] of names.entries()) {
    const box = page.getByLabel(`Select run ${runs.find((run) => run.name === name)!.id}`, { exact: true })
    await (index > 0 ? box : page.getByRole('row').filter({ has: box }).getByRole('gridcell').nth(1)).click()
  }
}

export const scenes: Record<
  string,
  (bench: Workbench, app: ElectronApplication, home: string) => Promise<void>
> = {
  async runs(bench) {
    await rungs(bench, 'phase1-best')
    await chart(bench, 'Ladder')
  },

  async compare(bench) {
    await rungs(bench, 'champion', 'kerdock-pruned', 'phase1-best')
    await button(bench, 'Compare').click()
    await chart(bench, 'Cost and error')
  },

  async build(bench) {
    await scored(bench, 'champion')
    await bench.card('points').click()
    await bench.page.locator('.katex').waitFor()
    await chart(bench, 'Error by layer')
  },

  async inspect(bench) {
    await scored(bench, 'champion')
    await bench.goTo('Inspect')
    await chart(bench, 'Residuals')
  },

  async network(bench) {
    await bench.openPreset('champion')
    await bench.goTo('Network')
    await chart(bench, 'Where the Gaussian story stops')
  },

  async explain(bench) {
    await inWarmup(bench, 'warmup-best')
    await bench.goTo('Network')
    await main(bench).getByLabel('At layers').fill('4, 6, 7')
    await button(bench, 'Swap').click()
    const swaps = main(bench).getByRole('region', { name: 'Swaps' })
    await swaps.getByText('on 8 MLPs').first().waitFor({ timeout: 900_000 })
    await swaps.scrollIntoViewIfNeeded()
  },

  async values(bench) {
    await scored(bench, 'covariance')
    await bench.goTo('Inspect')
    await main(bench).getByRole('combobox', { name: 'Value', exact: true }).selectOption('Sampled skew')
    await main(bench).getByRole('figure', { name: 'Against the new error' }).scrollIntoViewIfNeeded()
  },

  async experiments(bench) {
    await bench.openPreset('champion')
    await bench.expectShare(/^9\.\d%$/)
    await experiment(bench, 'Sweep')
    await bench.fill('Values', '0.98:1:11')
    await chart(bench, 'Score against')
  },

  async ablation(bench) {
    await inWarmup(bench, 'warmup-best')
    await experiment(bench, 'Ablate')
    await main(bench)
      .getByRole('button', { name: /^Ablate \d/ })
      .click()
    await main(bench).getByRole('region', { name: 'Earlier ablations' }).waitFor({ timeout: 900_000 })
  },

  async scaling(bench) {
    await inWarmup(bench, 'covariance')
    await experiment(bench, 'Scale')
    await button(bench, 'Score 4 shapes').click()
    await main(bench).getByRole('region', { name: 'Earlier scaling studies' }).waitFor({ timeout: 900_000 })
  },

  async training(bench) {
    await bench.openPreset('covariance')
    await experiment(bench, 'Train')
    await bench.fill('Minutes', '1')
    await button(bench, 'Compare').waitFor({ timeout: 900_000 })
  },

  async arrays(bench, app, home) {
    await answerDialogsWith(app, join(withNudge(home), 'nudged.json'))
    await clickMenu(app, 'open')
    await bench.card('nudge').click()
    const weights = join(home, 'weights.npz')
    writeFileSync(weights, npzBytes({ outer: { shape: [8, 16], data: new Float32Array(128).fill(-1e-4) } }))
    await answerDialogsWith(app, weights)
    await bench.inspector.getByRole('button', { name: 'Load' }).last().click()
    await bench.inspector.getByText('Loaded from').waitFor()
  },

  async data(bench) {
    await bench.openPreset('champion')
    await bench.goTo('Data')
    await main(bench).getByRole('row').nth(1).waitFor()
  },

  async export(bench) {
    await bench.openPreset('phase1-best')
    await bench.goTo('Export')
    await main(bench).getByRole('region', { name: 'Checklist' }).getByRole('listitem').first().waitFor()
  },

  async python(bench, _app, home) {
    // With the kind of slip that the notes are for.
    const text = readFileSync(join(projectRoot, 'bench/covariance_estimator.py'), 'utf8')
    const folder = join(home, 'covariance')
    writeFiles(folder, [['estimator.py', text.replace('cdf(ratio).astype(fnp.float32)', 'cdf(ratio)')]])
    await bench.drop(join(folder, 'estimator.py'))
    await bench.page.getByRole('list', { name: 'Findings' }).waitFor()
  },

  'phase1-best': (bench) => billed(bench, 'phase1-best'),
  'phase2-best': (bench) => billed(bench, 'phase2-best'),
}
