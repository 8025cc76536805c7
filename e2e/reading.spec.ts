// What a newcomer must be able to read on the Build screen, and where its messages lead.
import { pipelineText } from '#shared/pipeline/file'
import { callEngine, presetNamed } from './engine'
import { expect, test } from './fixtures'
import { Workbench } from './workbench'

let bench: Workbench
let page: Workbench['page']

test.beforeEach(async ({ shared }) => (bench = await Workbench.reset((page = shared.window))))

const field = (label) => bench.inspector.getByLabel(label, { exact: true })
const fitToBudget = () => bench.inspector.getByRole('button', { name: 'Fit to budget' })
const share = async () => Number(await bench.meter.getAttribute('aria-valuenow'))

/** The text on cards that is under 11 pixels high, cut short, or outside the canvas. */
function illegible(): Promise<string[]> {
  return bench.canvas.evaluate((canvas) => {
    const room = canvas.getBoundingClientRect()
    const zoom = new DOMMatrix(
      getComputedStyle(canvas.querySelector('.vue-flow__transformationpane')).transform,
    ).a
    return [...canvas.querySelectorAll('[data-card] :is(span, strong)')]
      .filter((text) => {
        const { left, right, top, bottom } = text.getBoundingClientRect()
        const isInside = left >= room.left && right <= room.right && top >= room.top && bottom <= room.bottom
        return (
          !isInside ||
          parseFloat(getComputedStyle(text).fontSize) * zoom < 11 ||
          text.scrollWidth > text.clientWidth
        )
      })
      .map(({ textContent }) => textContent)
  })
}

test('every preset opens with cards that can be read at 1440×900', async () => {
  await page.setViewportSize({ width: 1440, height: 900 })
  for (const { pipeline } of (await callEngine(page, 'catalogue', {})).presets) {
    await bench.openPreset(pipeline.name)
    await expect(page.locator('[data-card]')).toHaveCount(pipeline.blocks.length + 1)
    await expect.poll(illegible, { message: pipeline.name }).toEqual([])
  }
})

test('phase2-best shows what each block saves and where the bill goes, and its rank fits the budget', async () => {
  await bench.openPreset('phase2-best')
  await expect(bench.card('strassen')).toContainText(/saves \d/)
  expect(await illegible()).toEqual([])

  await bench.showTab('Cost')
  const rows = page.getByRole('table', { name: 'Where the bill goes' }).getByRole('row')
  await expect(rows.nth(1)).toContainText(/Cumulant chain.*\d%/)
  await rows.getByRole('button', { name: 'Linear map', exact: true }).click()
  await expect(page.getByRole('figure', { name: 'Cumulant chain: Linear map, by layer' })).toBeVisible()

  const whole = await share()
  await bench.card('basis').click()
  const saved = Number(/Saves ([\d.]+)% of B, \S+ FLOPs/.exec(await bench.inspector.innerText())[1])
  await page.keyboard.press('ControlOrMeta+B')
  await expect.poll(share).toBeCloseTo(whole + saved, 0.9)
  await page.keyboard.press('ControlOrMeta+B')

  await bench.fill('Rank', '0.1')
  await fitToBudget().click()
  await expect.poll(share, { timeout: 60_000 }).toBeCloseTo(Math.ceil(whole) - 0.1, 0)
  await bench.showTab('Result')
})

test('over the budget is a problem that leads to the parameter, where Fit to budget mends it', async () => {
  await bench.fill('Rows', '100000')
  await bench.card('blend').click()
  await bench.showTab('Problems')
  await page.getByRole('button', { name: /Gaussian points.*takes 1\d\d\.\d% of the budget/ }).click()
  await expect(field('Rows')).toBeFocused()
  await expect(bench.run).toBeEnabled()

  await bench.fill('Share of the budget to fit, in percent', '0.1')
  await fitToBudget().click()
  await expect(bench.inspector).toContainText(/the smallest costs [\d.]+%. Allow a larger share/)
  await bench.fill('Share of the budget to fit, in percent', '10')
  await fitToBudget().click()
  await expect(page.getByText('No problems')).toBeVisible()
  await bench.showTab('Result')
})

test('a pasted file keeps its Output wire, Enter commits its formula, and too few rows can be fitted', async () => {
  const plain = await presetNamed(page, 'monte-carlo')
  const blocks = [
    { id: 'network', type: 'network' },
    { id: 'points', type: 'gaussian-points', parameters: { rows: 100 } },
    { id: 'whiten', type: 'whiten', inputs: { points: 'points' } },
    { id: 'forward', type: 'forward', inputs: { network: 'network', points: 'whiten' } },
    { id: 'mine', type: 'formula', inputs: { a: 'forward' } },
  ]
  await page.keyboard.press('ControlOrMeta+N')
  await expect(page.locator('[data-card]')).toHaveCount(1)
  await page.evaluate(
    (text) => navigator.clipboard.writeText(text),
    pipelineText({ ...plain, blocks, output: 'mine' }),
  )
  await page.keyboard.press('ControlOrMeta+V')
  await expect.poll(async () => (await bench.pipeline()).output).toBe('mine')
  await expect(bench.card('_output')).toBeInViewport({ ratio: 0.99 })

  await expect(bench.card('whiten').getByRole('img')).toHaveAccessibleName(
    /needs more than 256 distinct rows/,
  )
  const empty = await bench.place(0.99, 0.99)
  await page.mouse.click(empty.x, empty.y)
  await bench.card('points').click()
  await fitToBudget().click()
  await bench.expectShare('10.0%')

  await bench.card('mine').click()
  await bench.fill('Expression', '0.5 * a')
  await expect(field('Expression')).toBeFocused()
  await expect(field('Expression')).toHaveValue('0.5 * a')
  await expect(bench.card('mine')).toContainText('0.5 * a')
})

test('a long number keeps its exponent, in its field and on its card', async () => {
  await bench.fill('Squared bias', '3.98107170553497e-15')
  const isWhole = (element) => element.scrollWidth <= element.clientWidth
  await expect.poll(() => field('Squared bias').evaluate(isWhole)).toBe(true)
  expect(await bench.card('blend').getByText('3.9811e-15').evaluate(isWhole)).toBe(true)
})
