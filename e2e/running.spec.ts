import AxeBuilder from '@axe-core/playwright'
import { formatInteger } from '#shared/format'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { callEngine } from './engine'
import { expect, processesOf, test } from './fixtures'
import { Workbench } from './workbench'

let bench: Workbench
let page: Workbench['page']

test.beforeEach(async ({ shared }) => (bench = await Workbench.reset((page = shared.window))))

const roundButton = () => page.getByRole('button', { name: /^Round/ })

async function setConditions(label, text) {
  await roundButton().click()
  await bench.fill(label, text)
  await page.keyboard.press('Escape')
}

test('an edit after the costly blocks is rescored live, one before them is out of date, and undo keeps the result', async () => {
  const id = await bench.runAndWait()
  const stored = await bench.score.innerText()
  const run = await callEngine(page, 'getRun', { id })
  await bench.showTab('Cost')
  await expect(page.getByTestId('flops')).toHaveText(formatInteger(run.score.mlps[0].flops))
  await bench.showTab('Result')

  await bench.fill('Scale', '0.95')
  await expect(bench.standing).toHaveText('Live')
  await expect(bench.score).not.toHaveText(stored)
  await bench.fill('Rows', '50000')
  await expect(bench.standing).toHaveText('Out of date')
  await bench.canvas.getByRole('button', { name: 'Undo' }).click()
  await expect(bench.standing).toHaveText('Live')
  await bench.canvas.getByRole('button', { name: 'Undo' }).click()
  await expect(bench.standing).toHaveText(`Run ${id}`)
  await expect(bench.score).toHaveText(stored)
})

test("the price list follows the round, and its calls add up to the bill's", async () => {
  await bench.showTab('Cost')
  const calls = await page.locator('dt:text-is("Calls") + dd').innerText()
  await page.getByRole('button', { name: 'FLOP prices' }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(`flopscope ${FLOPSCOPE_VERSION}`)
  await expect(dialog.getByRole('row', { name: /^A @ B/ })).toContainText(formatInteger(256 ** 2 * 511))
  const listed = await dialog.locator('td:nth-child(6)').allInnerTexts()
  expect(formatInteger(listed.reduce((sum, text) => sum + Number(text.replaceAll(',', '')), 0))).toBe(calls)
  await page.keyboard.press('Escape')
  await bench.showTab('Result')
})

test("a variant is one click from a comparison with the run before it, and drops its preset's note", async () => {
  const before = await bench.runAndWait()
  await bench.fill('Scale', '0.95')
  await expect(page.getByLabel('Note', { exact: true })).toHaveValue('A variant of champion.')
  const after = await bench.runAndWait()
  await page.getByRole('button', { name: 'Does it hold?' }).click()
  await expect(page.getByRole('list', { name: 'Compared runs' })).toContainText(
    new RegExp(`#${before}.*Baseline.*#${after}`),
  )
})

test('a run reopens as the pipeline and the MLPs that made it', async () => {
  await setConditions('How many', '2')
  await bench.fill('Squared bias', '1e-6')
  const id = await bench.runAndWait()
  const [pipeline, score] = [await bench.pipeline(), await bench.score.innerText()]
  await bench.openPreset('covariance')
  await setConditions('How many', '3')

  await bench.goTo('Runs')
  await page
    .getByRole('row')
    .filter({ has: page.getByLabel(`Select run ${id}`, { exact: true }) })
    .getByText('champion')
    .click()
  await page.getByRole('button', { name: 'Reopen' }).click()
  await expect(bench.standing).toHaveText(`Run ${id}`)
  await expect(bench.score).toHaveText(score)
  await expect(roundButton()).toContainText('2 MLPs, seed 42')
  await expect.poll(() => bench.pipeline()).toEqual(pipeline)
})

test('a pipeline is built and run by keyboard alone', async () => {
  await page.keyboard.press('ControlOrMeta+N')
  for (const title of ['Network', 'Mean propagation']) {
    await page.keyboard.press('a')
    await bench.pick(title)
  }
  await page.keyboard.press('o')
  await page.keyboard.press('i')
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('ControlOrMeta+K')
  await expect(page.getByRole('option', { name: /^Tidy the layout/ }).locator('kbd')).toHaveText('T')
  await expect(page.getByRole('option', { name: /^Run/ }).locator('kbd')).toHaveCount(2)
  await bench.pick('run')
  await expect(bench.standing).toHaveText(/Run \d+/)
  expect((await callEngine(page, 'listRuns', {}))[0].name).toBe('untitled')
})

test('a round sets shape, budget and time rules together, and a score from another round is not set beside its own', async () => {
  await bench.runAndWait()
  await roundButton().click()
  await page.getByRole('radio', { name: 'Phase 2' }).click()
  await expect(page.getByRole('dialog')).toContainText(/2\.20e12 FLOPs, 120 s.*capped at 0\.4 s/)
  await expect(roundButton()).toContainText(/1024×16.*mini/)
  await bench.expectShare(/^(?!9\.\d%)\d/)
  await expect(bench.standing).toHaveText('Out of date')
  await expect(page.getByText(/(than|equal to) run \d/)).toHaveCount(0)
  await page.getByRole('radio', { name: 'Phase 1' }).click()
  await page.keyboard.press('Escape')
})

test('during a Phase 2 run progress names the MLP and the layer, editing goes on, and Stop ends that run alone', async () => {
  await bench.command('round: phase 2')
  await bench.fill('Rows', '30000')
  await bench.run.click()
  await expect(page.getByRole('contentinfo')).toContainText(/MLP \d of 3.*layer \d+/, { timeout: 60_000 })
  await bench.fill('Rows', '90000')
  await expect(bench.meter).toContainText('Over budget')
  await bench.openPreset('mean-propagation')
  await bench.run.click()
  await expect(page.getByRole('contentinfo')).toContainText('+1 queued')

  await bench.goTo('Runs')
  await bench.stop.click()
  await bench.goTo('Build')
  await expect(bench.standing).toHaveText(/Run \d+/)
  expect((await callEngine(page, 'listJobs', {})).slice(-2)).toMatchObject([
    { state: 'stopped' },
    { state: 'done' },
  ])
})

test('the chart fills as MLPs finish, and a killed compute process fails the run with a Retry button', async ({
  shared,
}) => {
  // Long enough to be caught halfway on a machine with many cores.
  await setConditions('How many', '16')
  await setConditions('Repeats', '4')
  await bench.run.click()
  await expect(bench.standing).toHaveText(/\d MLPs? so far/, { timeout: 60_000 })
  await expect(page.getByRole('figure', { name: 'Error by layer' })).toBeVisible()
  for (const pid of await processesOf(shared.app, 'worker')) process.kill(pid, 'SIGKILL')
  const failure = page.getByRole('alert').filter({ hasText: 'The run failed' })
  await failure.getByRole('button', { name: 'Retry' }).click()
  await expect(failure).toBeHidden()
  await expect(bench.standing).toHaveText(/\d MLPs? so far/, { timeout: 60_000 })
  await bench.stop.click()
})

test("both themes pass an axe scan, with a problem, a result and the frame's dialogs showing", async () => {
  async function scan(selector = 'body') {
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().include(selector).analyze()
    expect(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`)),
    ).toEqual([])
  }
  await bench.runAndWait()
  await bench.addBlock('forward pass', await bench.place(0.7, 0.85))
  await expect(page.getByRole('figure', { name: 'Error by layer' })).toBeVisible()
  for (const theme of ['dark', 'light']) {
    await bench.command(`theme: ${theme}`)
    await expect(page.locator('html')).toHaveAttribute('data-theme', theme)
    await page.mouse.move(0, 0)
    await scan()
    for (const overlay of ['choose round', 'show the queue', 'presets and drafts', 'your own blocks']) {
      await bench.command(overlay)
      await page.getByRole('dialog').waitFor()
      await scan('[role=dialog]')
      await page.keyboard.press('Escape')
      await page.getByRole('dialog').waitFor({ state: 'hidden' })
    }
  }
})
