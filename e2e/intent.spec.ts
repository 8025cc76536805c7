// An action touches only what the user meant, and what is typed stays where it was typed.
import { callEngine, runPreset } from './engine'
import { expect, test as base, whetstone } from './fixtures'
import { Workbench } from './workbench'

// A worker fixture of its own gives this file its own worker, and so an empty profile.
const test = base.extend<object, { intent: true }>({ intent: [true, { scope: 'worker' }] })

const suite = { round: { width: 16, depth: 3 }, mlps: { kind: 'seed', seed: '42', count: 2 } }
const small = { suite, truth: { samples: 20_000 }, backend: 'cpu' }

let bench: Workbench
let page: Workbench['page']

test.beforeEach(async ({ shared }) => {
  page = shared.window
  bench = bench?.page === page ? bench : await Workbench.under(page, small)
  await bench.goTo('Build')
  await bench.openPreset('champion')
})

const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' })
const field = (label) => page.getByLabel(label, { exact: true })
const list = (name) => page.getByRole('combobox', { name, exact: true })
const row = (id) => page.getByRole('row').filter({ has: field(`Select run ${id}`) })
const jobs = () => callEngine(page, 'listJobs', {})
const runs = () => callEngine(page, 'listRuns', {})
const idle = () => expect(page.getByRole('contentinfo')).toContainText('Queue idle')

/** Keeps whatever `work` starts waiting behind a long bake, and gives those jobs. */
async function held(work) {
  const endless = { suite: { ...suite, round: { width: 256, depth: 16 } }, truth: { samples: 1e9 } }
  const { id } = await callEngine(page, 'startBake', { ...endless, backend: 'cpu' })
  await work()
  const started = (await jobs()).filter((job) => job.id > id)
  await callEngine(page, 'stopJob', { id })
  return started
}
const queued = (count) => expect(page.getByRole('contentinfo')).toContainText(`+${count} queued`)

test('a run reaches its own pipeline over a reload and a visit to another, with its hypothesis and its parent', async () => {
  const hypothesis = field('Hypothesis for the next run')
  await bench.fill('Pipeline name', 'mine')
  await held(async () => {
    await hypothesis.fill('the first')
    await bench.run.click()
    await expect(hypothesis).toHaveValue('')
    await bench.fill('Rows', '100')
    await bench.run.click()
    await queued(2)
    await hypothesis.fill('the third')
    await page.reload()
    await expect(hypothesis).toHaveValue('the third')
    await bench.openPreset('covariance')
    await expect(hypothesis).toHaveValue('')
  })
  await idle()
  await expect(bench.standing).toBeHidden()

  await page.keyboard.press('ControlOrMeta+P')
  await page.getByRole('region', { name: 'Drafts' }).getByText('mine').click()
  const [second, first] = await runs()
  await expect(bench.standing).toHaveText(`Run ${second.id}`)
  await bench.runAndWait()
  expect((await runs()).slice(0, 3)).toMatchObject([
    { hypothesis: 'the third', parentId: second.id },
    { hypothesis: '', parentId: first.id },
    { hypothesis: 'the first', parentId: null },
  ])
})

test('a note goes on being typed while another run ends', async () => {
  const { id } = await runPreset(page, 'covariance', small)
  await bench.goTo('Runs')
  await expect(page.getByRole('complementary', { name: 'Run' })).toContainText(`#${id}`)
  await field('Note').pressSequentially('before ')
  const newer = await runPreset(page, 'mean-propagation', small)
  await row(newer.id).waitFor()
  await page.keyboard.type('and after')
  await field('Note').blur()
  await expect
    .poll(async () => (await runs()).slice(0, 2).map(({ note }) => note))
    .toEqual(['', 'before and after'])
})

test('a second click or key starts nothing more', async () => {
  const started = await held(async () => {
    await bench.run.dblclick()
    await page.keyboard.press('ControlOrMeta+Enter')
    await expect(bench.messages).toContainText('already in the queue')
    await bench.goTo('Experiments')
    await button(/^Sweep \d/).dblclick()
    await bench.goTo('Runs')
    await button('Replay the ladder').dblclick()
    await queued(3)
    await callEngine(page, 'stopJob', { id: (await jobs()).at(-1).id })
  })
  expect(started.map(({ kind }) => kind)).toEqual(['run', 'sweep', 'ladder'])
  await idle()
})

test('a red field holds up Run, Bake and Fit, and a percentage is read as one', async () => {
  const before = (await jobs()).length
  async function expectRefusal(label, text, start) {
    await field(label).fill(text)
    await start.click()
    await expect(bench.messages).toContainText(`Nothing was started. “${label}”`)
    await expect(field(label)).toBeFocused()
    await page.keyboard.press('Escape')
  }
  await expectRefusal('Rows', '5o', bench.run)
  await button(/^Round:/).click()
  await expectRefusal('Seed', 'x', bench.run)
  await bench.goTo('Data')
  await list('Precision').selectOption({ label: 'Plain samples' })
  await expect(button('Bake')).toBeEnabled()
  await expectRefusal('As precise as', 'many', button('Bake'))
  await bench.goTo('Experiments')
  await page.getByRole('radio', { name: 'Fit' }).click()
  await expectRefusal('Most steps', '0', button('Fit'))
  await field('Most C/B, in %').fill('10%')
  await field('Most C/B, in %').blur()
  await expect(field('Most C/B, in %')).toHaveValue('10')
  await page.getByRole('radio', { name: 'Sweep' }).click()
  expect(await jobs()).toHaveLength(before)
})

test("a sweep's best goes into its own pipeline alone, and its bin deletes one, which comes back", async () => {
  await bench.goTo('Experiments')
  for (const values of ['100, 200', '300, 400']) {
    await list('Parameter').selectOption({ label: 'Gaussian points: Rows' })
    await field('Values').fill(values)
    await field('Values').press('Enter')
    await expect
      .poll(async () => (await callEngine(page, 'listSweeps', {}))[0]?.request.axes[0].values.join(', '))
      .toBe(values)
  }
  await bench.openPreset('monte-carlo')
  await bench.fill('Rows', '123')
  await bench.goTo('Experiments')
  await button('Open champion with the best').click()
  await expect(page).toHaveTitle('• champion – Whetstone')
  await expect
    .poll(async () => {
      const drafts = await callEngine(page, 'listDrafts', {})
      const other = drafts.find(({ pipeline }) => pipeline.name === 'monte-carlo')
      // Once the result's own draft is stored, so is everything before it.
      return drafts[0] !== other && other?.pipeline.blocks.find(({ id }) => id === 'points').parameters.rows
    })
    .toBe(123)

  const bins = button('Delete this sweep')
  const count = await bins.count()
  await bins.first().dblclick({ delay: 100 })
  await expect(bench.messages).toContainText('Deleted the sweep of points.rows in champion')
  expect(await callEngine(page, 'listSweeps', {})).toHaveLength(count - 1)
  await bench.messages.getByRole('button', { name: 'Undo' }).click()
  await expect(bins).toHaveCount(count)
})

test('Delete names its runs, spares the baseline and what the filter hides, and is undone from a shell', async ({
  shared,
}) => {
  const ids = []
  for (const name of ['covariance', 'monte-carlo', 'exact-pairs'])
    ids.push((await runPreset(page, name, small)).id)
  const before = await runs()
  await bench.goTo('Runs')
  await row(ids[0]).getByText('covariance').click()
  await button('Baseline').click()
  await field('Select all').check()
  await field('Search runs').fill('exact-pairs')
  await page.getByRole('grid').press('Delete')
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('listitem')).toHaveText([new RegExp(`#${ids[2]}\\s*exact-pairs`)])
  await expect(dialog).toContainText(`The baseline, #${ids[0]}, stays until you unpin it. The filter hides`)
  await dialog.getByRole('button', { name: 'Delete' }).click()
  await expect(row(ids[2])).toBeHidden()
  expect(await runs()).toEqual(before.slice(1))
  expect(await whetstone(shared.home, ['undo'])).toMatchObject({ label: `run #${ids[2]} exact-pairs` })
  await expect(row(ids[2])).toBeVisible()
  expect(await runs()).toEqual(before)
})

test('a custom round keeps its time rules and its seed, and whatever a run brought has a field', async () => {
  const mlps = { kind: 'seed', seed: '7', count: 2, skip: 3 }
  await Workbench.under(page, { suite: { round: { round: 'phase1' }, mlps }, truth: { noiseFloor: 0.001 } })
  await button(/^Round:/).click()
  await page.getByRole('radio', { name: 'Custom' }).click()
  await bench.fill('Depth', '31')
  await expect(page.getByRole('dialog')).toContainText('Unmetered time is billed')
  await bench.fill('Depth', '32')
  await expect(field('Skip the first')).toHaveValue('3')
  await expect(field('Noise floor')).toHaveValue('0.001')
  await bench.fill('Skip the first', '')
  await expect(button(/^Round:/)).toContainText(/Phase 1.*2 MLPs, seed 7$/)
})
