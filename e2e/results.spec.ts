// One small notebook, made by replaying the ladder, is read on every screen in turn.
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import Papa from 'papaparse'
import { trickyText } from '#test/runs'
import { callEngine, jobEnd } from './engine'
import { answerDialogsWith, expect, test as base } from './fixtures'
import { Workbench } from './workbench'

// A worker fixture of its own gives this file its own worker, and so an empty profile.
const test = base.extend<object, { notebook: true }>({ notebook: [true, { scope: 'worker' }] })
test.describe.configure({ mode: 'serial' })

const conditions = {
  suite: { round: { width: 64, depth: 4, flopBudget: 4e9 }, mlps: { kind: 'seed', seed: '42', count: 4 } },
  truth: { samples: 200_000 },
  backend: 'cpu',
}

let bench: Workbench
let page: Workbench['page']

test.beforeEach(({ shared }) => void (bench = new Workbench((page = shared.window))))

const main = () => page.getByRole('main')
const button = (name) => main().getByRole('button', { name, exact: true })
const chart = (name) => main().getByRole('figure', { name })
const row = (id) =>
  main()
    .getByRole('row')
    .filter({ has: page.getByLabel(`Select run ${id}`, { exact: true }) })
const cellsOf = (csv) => Papa.parse<string[]>(String(csv), { delimiter: ',' }).data
const idOf = async (name) => (await callEngine(page, 'listRuns', {})).findLast((run) => run.name === name)!.id

async function choose(...ids) {
  await bench.goTo('Runs')
  await row(ids[0]).getByRole('gridcell').nth(1).click()
  for (const id of ids.slice(1)) await row(id).getByRole('checkbox').click()
}

async function saved({ app, home }, name, save) {
  const path = join(home, name)
  rmSync(path, { force: true })
  await answerDialogsWith(app, path)
  await save()
  await expect(() => expect(readFileSync(path).length).toBeGreaterThan(0)).toPass()
  return readFileSync(path)
}

async function expectAccessible() {
  await page.mouse.move(0, 0)
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    // A plot is hidden from assistive tools, which get its label, and its thousands of shapes are slow to scan.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .include('main')
      .exclude('.plot svg')
      .analyze()
    expect(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`)),
    ).toEqual([])
  }
}

test("one click replays the write-up's ladder, with its lineage and marks", async () => {
  await bench.meter.waitFor()
  // Room for every row and every rung.
  await page.setViewportSize({ width: 1440, height: 1300 })
  await callEngine(page, 'setSetting', { key: 'runs.panes', value: { detail: 320, charts: 450 } })
  await Workbench.under(page, conditions)
  await bench.goTo('Runs')
  await button("Replay the write-up's ladder").click()
  const [{ id }] = await callEngine(page, 'listJobs', {})
  const rungs = (await jobEnd(page, id)).result.runIds.length
  expect(rungs).toBeGreaterThanOrEqual(10)
  await expect(main().getByText(`${rungs} runs`, { exact: true })).toBeVisible()
  await expect(chart('Ladder').locator('svg text', { hasText: /^#\d+ / })).toHaveCount(rungs)
  await expect(row(await idOf('scale-in-chain'))).toContainText('Killed')
})

test('a run shows its seed, and repeating it reuses the truth, says so, and gives the same numbers', async () => {
  const first = await idOf('champion')
  await choose(first)
  await expect(main().getByRole('complementary')).toContainText('4, seed 42')
  await button('Reopen').click()
  const second = await bench.runAndWait()
  await expect(page.getByRole('region', { name: 'Score' })).toContainText(/Reused .* truth/)
  const [before, after] = await Promise.all([first, second].map((id) => callEngine(page, 'getRun', { id })))
  expect(after.request!.suite).toEqual(conditions.suite)
  expect(after.score.mlps).toEqual(before.score.mlps)
})

test("Inspect shows a block's own error, and one layer cursor moves every chart", async () => {
  await bench.goTo('Inspect')
  await expect(chart('Residuals at layer 4')).toBeVisible()
  await main().getByLabel('Block', { exact: true }).selectOption({ label: 'Forward pass' })
  await expect(chart('Error by layer')).toContainText('Forward pass alone')
  await expect(chart('Signed error: Forward pass, MLP 1')).toBeVisible()
  await chart('Error by layer')
    .getByRole('slider')
    .click({ position: { x: 70, y: 40 } })
  await expect(chart('Residuals at layer 1')).toBeVisible()
  await page.keyboard.press('ArrowRight')
  await expect(chart('Signed error').getByRole('slider')).toHaveAttribute('aria-valuenow', '2')
  await expectAccessible()
})

test('a chart saves as SVG, PNG and CSV, with its caption and source, and at full precision', async ({
  shared,
}) => {
  const save = (format, name = 'Error by layer') =>
    saved(shared, `chart.${format}`, async () => {
      await chart(name).getByRole('button', { name: 'Save chart' }).click()
      await page.getByRole('menuitem', { name: format }).click()
    })
  const svg = String(await save('svg'))
  const texts = await page.evaluate(
    (text) => new DOMParser().parseFromString(text, 'image/svg+xml').documentElement.textContent,
    svg,
  )
  expect(texts).toMatch(/^\s*Error by layer[^]*MSE[^]*noise floor[^]*Each layer's MSE[^]*Run: #\d+ \S/)
  const png = await save('png')
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.length > 30_000]).toEqual([
    'PNG',
    2160,
    true,
  ])
  const [{ correctedMse }] = await callEngine(page, 'listRuns', {})
  expect(cellsOf(await save('csv'))[4].slice(0, 2)).toEqual(['4', String(correctedMse)])

  await main().getByRole('combobox', { name: 'MLP' }).selectOption('1')
  await main().getByRole('combobox', { name: 'Block' }).selectOption('forward')
  await main().getByRole('button', { name: 'Scale each layer to its own error' }).click()
  const { data } = Papa.parse<Record<string, string>>(String(await save('csv', 'Signed error')), {
    header: true,
  })
  const layer = data.filter((row) => row.Layer === '4')
  expect(layer[0]).toMatchObject({ MLP: 'MLP 2', Block: 'Forward pass', 'Rank by true mean': '1' })
  const column = (name) => layer.map((row) => Number(row[name]))
  expect(column('True mean')).toEqual(column('True mean').sort((a, b) => a - b))
  expect(Math.hypot(...column("Error over the layer's rms")) ** 2).toBeCloseTo(64)
})

test("Network draws its five pictures for the editor's pipeline, at the shared layer", async () => {
  await bench.goTo('Network')
  await expect(main().getByRole('figure')).toHaveCount(5, { timeout: 60_000 })
  await bench.fill('Neuron', '7')
  await main().getByRole('radio', { name: 'After' }).click()
  await expect(chart('Layer 2, neuron 7')).toContainText(/at zero.*Assumed by Covariance propagation/)
  await expectAccessible()
})

test('Network explains the error and its swaps, keeps both over a reload, and says when they are old', async () => {
  const swaps = main().getByRole('region', { name: 'Swaps' })
  await main().getByLabel('Values to swap').fill('mean')
  await button('Swap').click()
  await expect(main()).toContainText('Several blocks publish "mean"')
  await main().getByLabel('Values to swap').fill('forward.mean, covariance.mean+covariance')
  await main().getByRole('combobox', { name: 'Samples' }).selectOption('16384')
  await button('Swap').click()
  await expect(swaps).toContainText(/on 4 MLPs.*cannot be exported/, { timeout: 60_000 })
  await expect(swaps.getByRole('cell')).toHaveCount(8)

  await main()
    .getByRole('combobox', { name: 'Against' })
    .selectOption(String(await idOf('covariance')))
  await button('Explain').click()
  await expect(chart('Change by layer')).toContainText(/Against #\d+ covariance, .* changes by/)
  await page.reload()
  await bench.goTo('Network')
  await expect(chart('Share of the error by layer')).toContainText(/makes? \d.*of the error/)
  await expect(swaps.getByRole('cell')).toHaveCount(8)
  await expect(main()).not.toContainText('Out of date')
  await expectAccessible()

  await bench.goTo('Build')
  await bench.card('points').click()
  await bench.fill('Rows', '900')
  await bench.goTo('Network')
  await expect(main()).toContainText('have changed since this explanation')
  await button('Explain').click()
  await expect(main()).toContainText('as it was earlier')
  await expect(main()).not.toContainText('Out of date')
})

test('Inspect shows any value or formula, and dumps values to a file', async ({ shared }) => {
  await bench.goTo('Build')
  await bench.runAndWait()
  await bench.goTo('Inspect')
  const value = main().getByRole('combobox', { name: 'Value', exact: true })
  await value.selectOption('covariance.covariance')
  await expect(chart('covariance.covariance by layer')).toContainText('pairs among', { timeout: 60_000 })
  await expect(chart('Against the sample')).toContainText('They differ by')
  await expectAccessible()
  await value.selectOption('A formula over covariance…')
  await bench.fill('Formula', 'gate * skew')
  await expect(main()).toContainText('"skew" is not defined')
  await bench.fill('Formula', 'gate^2')
  await expect(chart('Against the new error')).toContainText(/slope|would remove/)
  await expect(chart('Against the sample')).toHaveCount(0)

  await button('Dump…').click()
  const dialog = page.getByRole('dialog')
  await dialog.getByRole('checkbox', { name: 'forward.skew' }).check()
  const file = await saved(shared, 'values.npz', () => dialog.getByRole('button', { name: 'Write…' }).click())
  expect(file.toString('latin1')).toMatch(/prediction\.npy[^]*forward\.skew\.npy[^]*truth\.npy/)
  await expect(dialog).toContainText('Wrote')
  await page.keyboard.press('Escape')
})

test('a pinned baseline stays on top under any sort, and the others show a ratio with its interval', async () => {
  const [baseline, worse] = [await idOf('covariance'), await idOf('mean-propagation')]
  await choose(baseline)
  await button('Baseline').click()
  for (const column of ['Score', 'Score', 'When']) {
    await button(column).click()
    await expect(row(baseline)).toHaveAttribute('aria-rowindex', '2')
  }
  await main().getByRole('grid').press('End')
  await expect(row(worse)).toContainText(/[\d.]+× higher\s*\([\d.]+ to [\d.]+\)/)
  await expectAccessible()
})

test('copying a score or a row gives full precision', async ({ shared }) => {
  const { id, correctedScore } = (await callEngine(page, 'listRuns', {}))[0]
  await main().getByRole('grid').press('Home')
  await choose(id)
  const copied = () => shared.app.evaluate(({ clipboard }) => clipboard.readText())
  await page.keyboard.press('ControlOrMeta+C')
  await expect.poll(copied).toContain(`\t${correctedScore}\t`)
  await bench.score.click()
  await page.keyboard.press('ControlOrMeta+C')
  await expect.poll(copied).toBe(String(correctedScore))
})

test('Compare opens on a verdict and on differences only, and a hovered run lights up in every chart', async () => {
  const [baseline, challenger] = [await idOf('covariance'), await idOf('readout-scale')]
  await choose(challenger, baseline)
  await button('Compare').click()
  await expect(page.getByTestId('verdict')).toContainText(
    /readout-scale .*× .* than covariance, 95% interval/,
  )
  const settings = main().getByRole('region', { name: 'Settings' })
  await expect(settings.getByRole('rowheader', { name: 'readout', exact: true })).toBeVisible()
  // The added block's scale is its default, so it is no difference of its own.
  const alike = settings.getByRole('rowheader', { name: /back end|readout\.scale/ })
  await expect(alike).toHaveCount(0)
  await settings.getByRole('switch').click()
  await expect(alike).toHaveCount(2)

  await main().getByRole('list', { name: 'Compared runs' }).getByText('readout-scale').hover()
  await expect(main().locator('.legend .lit')).toHaveText(Array(3).fill(`#${challenger} readout-scale`))
  await expect(chart('Error by layer').locator('path[stroke-opacity="0.25"]')).not.toHaveCount(0)
  await main().getByRole('radio', { name: 'Ratio' }).click()
  await expect(chart('Ratio by layer')).toContainText(`MSE over that of #${baseline}`)
  await expectAccessible()
})

test('run until decided shows its looks and its verdict, and stores both runs', async () => {
  await main()
    .getByLabel('Add a run')
    .selectOption(String(await idOf('mean-propagation')))
  await button('Run until decided…').click()
  await page.getByLabel('Challenger').selectOption(String(await idOf('mean-propagation')))
  await page.getByRole('button', { name: 'Start' }).click()
  const decision = main().getByRole('region', { name: 'Run until decided' })
  await decision.getByRole('button', { name: 'Compare its two runs' }).click({ timeout: 60_000 })
  await expect(decision.getByTestId('verdict')).toContainText(/^mean-propagation is .*× worse/)
  await expect(decision.getByRole('figure')).toContainText('4 MLPs × 1 draw')
  await expect(main().getByRole('list', { name: 'Compared runs' }).getByRole('listitem')).toHaveCount(2)
})

test('a point opens its run, and HTML and formulas in a name stay text in the window, a tooltip, the report and the CSV', async ({
  shared,
}) => {
  const id = await idOf('covariance')
  await choose(id)
  await bench.fill('Name', trickyText)
  await bench.fill('Hypothesis', trickyText)
  await main().getByRole('radio', { name: 'Frontier' }).click()
  await expect(row(id)).toContainText(trickyText)

  // Run 2 is vermilion, and stands alone at the frontier's left.
  const alone = await idOf('mean-propagation')
  await callEngine(page, 'annotateRun', { id: alone, name: trickyText, hypothesis: trickyText })
  const marks = chart('Cost and error').locator('.plot path[fill="#d55e00"]')
  await expect(marks.first()).toBeVisible()
  const [{ x, y, width, height }] = await marks.evaluateAll((paths) =>
    paths.map((path) => path.getBoundingClientRect().toJSON()).sort((a, b) => a.x - b.x),
  )
  await page.mouse.move(x + width / 2, y + height / 2)
  await expect(page.getByRole('tooltip').locator('strong')).toHaveText(`#${alone} ${trickyText}`)
  await expect(page.locator('img[src=x]')).toHaveCount(0)

  await page.mouse.down()
  await page.mouse.up()
  await expect(main().getByRole('complementary').getByRole('heading')).toContainText(`#${alone}`)
  await row(id).getByRole('checkbox').click()
  const report = String(await saved(shared, 'report.html', () => button('Report').click()))
  const read = await page.evaluate((html) => {
    const { body } = new DOMParser().parseFromString(html, 'text/html')
    return { text: body.textContent, active: body.querySelectorAll('img, script, [onerror]').length }
  }, report)
  expect(read).toEqual({ text: expect.stringContaining(`Hypothesis. ${trickyText}`), active: 0 })
  const csv = await saved(shared, 'runs.csv', () => bench.command('Save runs as CSV'))
  expect(cellsOf(csv)[1].slice(0, 2)).toEqual([String(alone), `'${trickyText}`])
})

test('a sweep draws its curve and its place on the frontier, and can be stopped', async () => {
  await bench.goTo('Experiments')
  await main().getByLabel('Values').fill('0,99;1')
  await expect(main().getByRole('alert')).toContainText('is not a number')
  await bench.fill('Values', '0.9:1.1:2000')
  await button('Stop').click()
  await expect(main().getByRole('status').filter({ hasText: 'was stopped' })).toBeVisible()
  await bench.fill('Values', '0.9, 1, 1.1')
  await expect(main().getByRole('region', { name: 'Earlier sweeps' }).getByRole('listitem')).toHaveCount(1)
  await expect(chart('Score against readout.scale')).toContainText('at readout.scale = 1.')
  await expect(chart('Cost and error').getByRole('list')).toContainText('champion')
  await button('Apply the best').click()
  await expect
    .poll(async () => (await bench.pipeline()).blocks.find(({ id }) => id === 'readout')!.parameters.scale)
    .toBe(1)
  await expectAccessible()
})

test('a fit reports on fresh MLPs, and applies to the pipeline with its training seeds', async () => {
  await main().getByRole('radio', { name: 'Fit' }).click()
  await main().getByRole('checkbox', { name: 'Squared bias' }).uncheck()
  await button('Fit').click()
  await expect(main().getByRole('rowheader', { name: 'Score on fresh MLPs' })).toBeVisible({
    timeout: 60_000,
  })
  await button('Apply to the pipeline').click()
  await expect.poll(async () => (await bench.pipeline()).fittedOn?.[0].seeds.length).toBe(4)
  expect((await bench.pipeline()).blocks.find(({ id }) => id === 'readout')!.parameters.scale).not.toBe(1)
})
