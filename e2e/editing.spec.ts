import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { presetNamed } from './engine'
import { answerDialogsWith, clickMenu, expect, test } from './fixtures'
import { middleOf, Workbench } from './workbench'

let bench: Workbench
let page: Workbench['page']

test.beforeEach(async ({ shared }) => (bench = await Workbench.reset((page = shared.window))))

const cards = () => page.locator('[data-card]')
const undo = () => page.keyboard.press('ControlOrMeta+Z')
const undoButton = () => bench.canvas.getByRole('button', { name: 'Undo' })
const expectInputs = (id, inputs) =>
  expect
    .poll(async () => (await bench.pipeline()).blocks.find((block) => block.id === id)?.inputs)
    .toEqual(inputs)

test('a double click opens block search, and the choice lands at the pointer', async () => {
  const at = await bench.place(0.7, 0.85)
  await bench.addBlock('cov', at)
  const { x, y, width, height } = await bench.card('covariance-propagation').boundingBox()
  expect([at.x > x && at.x < x + width, at.y > y && at.y < y + height]).toEqual([true, true])
  await expect(bench.inspector.locator('.katex')).toBeVisible()
  await expect(bench.inspector.getByRole('term')).toHaveText(['Assumes', 'Costs', 'Source'])
})

test('a wire let go on empty canvas lists only blocks that take it, and the choice arrives connected', async () => {
  await bench.drag(await bench.portPoint('outputs', 'points.points'), await bench.place(0.4, 0.88))
  const list = page.getByRole('listbox', { name: 'Add a block that takes points' })
  await expect(list).toContainText('Forward pass')
  await expect(list).not.toContainText(/Readout scale|Gaussian points|Adaptive blend/)
  await bench.pick('forward pass')
  await expectInputs('forward-2', { points: 'points' })
})

test('ports that do not fit a held wire dim, and a refused drop says why', async () => {
  await bench.hold(
    await bench.portPoint('outputs', 'points.points'),
    await bench.portPoint('inputs', 'blend.sampled'),
  )
  await expect(bench.port('inputs', 'blend.sampled')).toHaveCSS('opacity', '0.25')
  await expect(bench.port('inputs', 'forward.points')).toHaveCSS('opacity', '1')
  await page.mouse.up()
  await expect(bench.messages).toContainText('expects an estimate, but was offered points')
  await bench.wire('blend.estimate', 'readout.estimate')
  await expect(bench.messages).toContainText('would make a cycle')
  await expect(undoButton()).toBeDisabled()
})

test('a wire of the right type that breaks the pipeline is accepted and flagged', async () => {
  await bench.wire('covariance.estimate', 'blend.sampled')
  await expectInputs('blend', { analytic: 'readout', sampled: 'covariance' })
  await expect(bench.card('blend').getByRole('img')).toHaveAccessibleName(/needs an estimate with a variance/)
})

test('a problem shows on its block, in the list and on the Run button, and its entry focuses the field', async () => {
  await bench.drag(await bench.portPoint('inputs', 'forward.points'), await bench.place(0.5, 0.92))
  await expect(bench.card('forward').getByRole('img')).toHaveAccessibleName(/needs a wire of type points/)
  await expect(bench.run).toBeDisabled()
  await bench.run.hover()
  await expect(page.getByRole('tooltip')).toHaveText(/Forward pass: Input "points" needs a wire/)
  await bench.showTab('Problems')
  await page.getByRole('list', { name: 'Problems' }).getByRole('button').click()
  await expect(bench.inspector.getByLabel('points', { exact: true })).toBeFocused()
  await page.keyboard.press('ArrowDown')
  await expect(bench.run).toBeEnabled()
})

test('a block dropped on a fitting wire is spliced in, and one undo reverses it', async () => {
  await bench.addBlock('readout scale', await bench.place(0.6, 0.85))
  const [from, to] = [
    await bench.portPoint('outputs', 'forward.estimate'),
    await bench.portPoint('inputs', 'blend.sampled'),
  ]
  await bench.drag(await middleOf(bench.card('readout-scale')), {
    x: (from.x + to.x) / 2,
    y: (from.y + to.y) / 2,
  })
  await expectInputs('readout-scale', { estimate: 'forward' })
  await expectInputs('blend', { analytic: 'readout', sampled: 'readout-scale' })
  await undo()
  await expectInputs('blend', { analytic: 'readout', sampled: 'forward' })
  await expectInputs('readout-scale', {})
})

test('a block from the library that is spliced in leaves the whole pipeline in view', async () => {
  const library = page.getByRole('complementary', { name: 'Library' })
  const [from, to] = [
    await bench.portPoint('outputs', 'points.points'),
    await bench.portPoint('inputs', 'forward.points'),
  ]
  const whiten = await middleOf(library.getByRole('button', { name: 'Whiten points' }))
  await bench.drag(whiten, { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 })
  await expectInputs('forward', { network: 'network', points: 'whiten' })
  await expect(bench.card('_output')).toBeInViewport({ ratio: 0.99 })
})

test('a block dragged from the library lands where it is dropped', async () => {
  const library = page.getByRole('complementary', { name: 'Library' })
  await library.getByLabel('Search blocks').fill('fixed blend')
  await bench.drag(await middleOf(library.getByRole('button').first()), await bench.place(0.7, 0.85))
  await expect(bench.card('fixed-blend')).toBeVisible()
  await library.getByLabel('Search blocks').clear()
})

test('a drag of a card or a slider is one step of undo, tidying is one, and selecting is none', async () => {
  const start = await middleOf(bench.card('readout'))
  await bench.card('readout').click()
  await expect(undoButton()).toBeDisabled()
  const slider = await middleOf(page.getByLabel('Scale, slider'))
  await bench.drag(slider, { x: slider.x + 60, y: slider.y })
  await bench.drag(start, await bench.place(0.6, 0.2))
  const scale = page.getByLabel('Scale', { exact: true })
  const shown = async () => [await middleOf(bench.card('readout')), await scale.inputValue()]
  const draggedTo = await shown()
  // The draft has caught up once it holds the card where the canvas has it.
  const lag = async () => {
    const { x, y } = (await bench.pipeline()).blocks.find(({ id }) => id === 'readout').position
    const { e, f } = await page
      .locator('.vue-flow__node[data-id=readout]')
      .evaluate((node) => new DOMMatrix(node.style.transform).toJSON())
    return Math.hypot(x - e, y - f)
  }
  await expect.poll(lag).toBeLessThan(1)
  const dragged = await bench.pipeline()
  await page.keyboard.press('t')
  await expect.poll(() => middleOf(bench.card('readout'))).toEqual(start)
  await undo()
  await expect.poll(shown).toEqual(draggedTo)
  await expect.poll(() => bench.pipeline()).toEqual(dragged)
  await undo()
  await undo()
  await expect(scale).toHaveValue('0.99187')
  await expect(undoButton()).toBeDisabled()
  expect(await middleOf(bench.card('readout'))).toEqual(start)
})

test('undo inside a text field touches only that field', async () => {
  await bench.fill('Rows', '2^12')
  const scale = page.getByLabel('Scale', { exact: true })
  await scale.click()
  await page.keyboard.type('5')
  await undo()
  await expect(scale).toHaveValue('0.99187')
  await expect(page.getByLabel('Rows', { exact: true })).toHaveValue('4096')
})

test('a number that cannot be read is refused in words, and the old value stands', async () => {
  await bench.fill('Scale', '0,992')
  await expect(bench.inspector.getByRole('alert')).toContainText('Type a number')
  await expect(undoButton()).toBeDisabled()
})

test('copy, paste, duplicate, bypass and delete act on a boxed selection and keep its inner wires', async () => {
  const [first, last] = [await bench.card('covariance').boundingBox(), await middleOf(bench.card('readout'))]
  await page.keyboard.down('Shift')
  await bench.drag({ x: first.x + 20, y: first.y - 20 }, last)
  await page.keyboard.up('Shift')
  await expect(bench.inspector).toContainText('2 blocks selected')
  await page.keyboard.press('ControlOrMeta+C')
  await page.keyboard.press('ControlOrMeta+V')
  await expectInputs('readout-2', { estimate: 'covariance-2' })
  await page.keyboard.press('ControlOrMeta+D')
  await expectInputs('readout-3', { estimate: 'covariance-3' })
  await page.keyboard.press('ControlOrMeta+B')
  await expect(cards().filter({ hasText: 'bypassed' })).toHaveCount(2)
  await page.keyboard.press('Delete')
  await expect(cards()).toHaveCount(9)
  await expect(cards().filter({ hasText: 'bypassed' })).toHaveCount(0)
})

test('a block takes a new id with its wires, and refuses one that is taken', async () => {
  await bench.card('readout').click()
  await bench.fill('Id', 'blend')
  await expect(bench.inspector.getByRole('alert')).toContainText('Another block has the id')
  await bench.fill('Id', 'gain')
  await expect(bench.inspector.getByLabel('Block name')).toHaveValue('Readout scale')
  await expect
    .poll(async () => (await bench.pipeline()).blocks.find(({ id }) => id === 'blend').inputs.analytic)
    .toBe('gain')
  await expect(page.locator('[data-wire="gain.estimate"]')).toHaveCount(1)
})

test('the right button offers what fits a wire', async () => {
  const [from, to] = [
    await bench.portPoint('outputs', 'forward.estimate'),
    await bench.portPoint('inputs', 'blend.sampled'),
  ]
  await page.mouse.click((from.x + to.x) / 2, (from.y + to.y) / 2, { button: 'right' })
  await page.getByRole('menuitem', { name: 'Delete' }).click()
  await expectInputs('blend', { analytic: 'readout' })
})

test('Space and the middle button pan over a block and with a wire in hand, and the wheel edits no field', async () => {
  const where = () => middleOf(bench.card('readout'))
  const start = await where()
  const expectShift = (down) => expect.poll(async () => Math.round((await where()).y - start.y)).toBe(down)
  await bench.drag(start, { x: start.x, y: start.y + 30 }, 'middle')
  await expectShift(30)
  await page.keyboard.down('Space')
  await bench.drag(await where(), { x: start.x, y: start.y + 10 })
  await page.keyboard.up('Space')
  await expectShift(10)

  const empty = await bench.place(0.5, 0.2)
  await bench.hold(await bench.portPoint('outputs', 'points.points'), empty)
  await page.keyboard.down('Space')
  await page.mouse.move(empty.x, empty.y + 20)
  await page.keyboard.up('Space')
  await bench.drag({ x: empty.x, y: empty.y + 20 }, { x: empty.x, y: empty.y + 35 }, 'middle')
  await expectShift(45)
  await expect(bench.port('inputs', 'blend.sampled')).toHaveCSS('opacity', '0.25')
  await page.keyboard.press('Escape')
  await page.mouse.up()

  for (const field of ['Scale', 'Scale, slider', 'Draw in']) {
    await page.getByLabel(field, { exact: true }).hover()
    await page.mouse.wheel(0, 120)
  }
  await expect(undoButton()).toBeDisabled()
})

test('a segment of the meter lights its block, and a block lights its segment', async () => {
  const segment = (id) => bench.meter.locator(`[data-block=${id}]`)
  await segment('forward').hover()
  await expect(page.locator('.lit[data-card]')).toHaveAttribute('data-card', 'forward')
  await bench.card('covariance').hover()
  await expect(segment('forward')).toHaveCSS('opacity', '0.3')
  await expect(segment('covariance')).toHaveCSS('opacity', '1')
})

test('fit to budget picks the largest count within the chosen share', async () => {
  await bench.fill('Share of the budget to fit, in percent', '25%')
  await page.getByRole('button', { name: 'Fit to budget' }).click()
  await bench.expectShare('25.0%')
  const share = async () => Number(await bench.meter.getAttribute('aria-valuenow'))
  expect(await share()).toBeLessThanOrEqual(25)
  const rows = Number(await page.getByLabel('Rows', { exact: true }).inputValue())
  await bench.fill('Rows', String(rows + 4))
  await expect.poll(share).toBeGreaterThan(25)
})

test('the Python tab follows an edit', async () => {
  await bench.showTab('Python')
  await bench.fill('Scale', '0.97531')
  await expect(page.getByLabel('Python source').locator('.number', { hasText: '0.97531' })).not.toHaveCount(0)
})

test('a file opens and saves through the menus, and an unknown block in it survives', async ({ shared }) => {
  const path = join(shared.home, 'mine.json')
  const stranger = {
    id: 'new',
    type: 'from-the-future',
    parameters: { depth: 3 },
    inputs: { source: 'blend' },
  }
  const champion = await presetNamed(page, 'champion')
  writeFileSync(
    path,
    JSON.stringify({ ...champion, name: '<b>mine</b>', blocks: [...champion.blocks, stranger] }),
  )
  await answerDialogsWith(shared.app, path)
  await clickMenu(shared.app, 'open')
  await expect(bench.card('new')).toContainText('Unknown block')
  await expect(page.getByRole('banner')).toContainText('<b>mine</b>')

  // Still being typed: saving must see it.
  await page.getByLabel('Rows', { exact: true }).fill('1234')
  await page.keyboard.press('ControlOrMeta+S')
  await expect(page.getByRole('contentinfo')).toContainText('mine.json, saved')
  await expect(bench.messages).toContainText('Saved mine.json')
  expect(JSON.parse(readFileSync(path, 'utf8')).blocks).toMatchObject({
    3: { parameters: { rows: 1234 } },
    6: stranger,
  })

  writeFileSync(path, '{"format": 1, "name": ')
  await clickMenu(shared.app, 'open')
  await expect(bench.messages).toContainText('mine.json: The pipeline is not valid JSON')
  await expect(bench.card('new')).toBeVisible()
})

test('a custom round takes any shape within the limits, and refuses one past them', async () => {
  const round = page.getByRole('button', { name: /^Round/ })
  await round.click()
  await page.getByRole('radio', { name: 'Custom' }).click()
  await bench.fill('Width', '2^6')
  await bench.fill('Depth', '9999')
  await expect(bench.messages).toContainText('depth must be a whole number from 1 to 256')
  await expect(round).toContainText('Custom 64×32')
  await expect(bench.card('network')).toContainText('64×32')
  await page.getByRole('radio', { name: 'Phase 1' }).click()
  await page.keyboard.press('Escape')
})

test('a list of seeds with a slip stays as typed, and is taken when the form is left', async () => {
  const round = page.getByRole('button', { name: /^Round/ })
  await round.click()
  await page.getByRole('combobox', { name: 'MLPs' }).selectOption('list')
  const seeds = page.getByRole('textbox', { name: 'Seeds' })
  await seeds.fill('11, 12, 1x3')
  await seeds.blur()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('1x3')
  await expect(seeds).toHaveValue('11, 12, 1x3')
  await seeds.fill('11, 12, 13')
  await bench.meter.click({ position: { x: 400, y: 2 } })
  await expect(round).toContainText('3 MLPs, MLP seeds 11')
  await round.click()
  await page.getByRole('combobox', { name: 'MLPs' }).selectOption('seed')
  await page.keyboard.press('Escape')
  await expect(round).toContainText('3 MLPs, seed 42')
})

test('edits that another pipeline replaces are kept as a draft', async () => {
  // Still being typed as the document is replaced.
  await page.getByLabel('Pipeline name').fill('an idea')
  await page.keyboard.press('ControlOrMeta+N')
  await expect(cards()).toHaveCount(1)
  await page.keyboard.press('ControlOrMeta+P')
  await page
    .getByRole('region', { name: 'Drafts' })
    .getByRole('button', { name: /an idea/ })
    .click()
  await expect(page).toHaveTitle('• an idea – Whetstone')
  await expect(cards()).toHaveCount(7)
})
