// How quickly the real Electron window answers. Latencies run from the input event to the frame that shows its effect.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator } from '@playwright/test'
import { presetNamed } from '#shared/pipeline/presets/index'
import { answerDialogsWith } from '../e2e/fixtures'
import setUp from '../e2e/global-setup'
import { launchApp } from '../e2e/launch'
import { middleOf, Workbench } from '../e2e/workbench'
import { report, timeOnce } from './measure'

const BLOCKS = 201

const tearDown = await setUp()
const home = process.env.WHETSTONE_HOME!
const launchedAt = performance.now()
const app = await launchApp(home)
const page = await app.firstWindow()
const bench = new Workbench(page)
const rows: Record<string, string | number>[] = []
const devTools = await app.context().newCDPSession(page)
await devTools.send('Performance.enable', { timeDomain: 'threadTicks' })

async function pageCpuMs(): Promise<number> {
  const { metrics } = await devTools.send('Performance.getMetrics')
  return 1000 * metrics.find(({ name }) => name === 'TaskDuration')!.value
}

/** `work` gives milliseconds, one figure for each time that it did the thing. */
async function measure(what: string, work: () => Promise<number[]>): Promise<void> {
  const before = await pageCpuMs()
  const times = (await work()).toSorted((a, b) => a - b).map(Math.round)
  const cpu = ((await pageCpuMs()) - before) / times.length
  rows.push({
    what,
    n: times.length,
    'median ms': times[times.length >> 1],
    'worst ms': times.at(-1)!,
    "page's CPU ms each": cpu,
  })
}

const once = (work: () => Promise<unknown>) => async (): Promise<number[]> => [1000 * (await timeOnce(work))]

/** Moves a slider ten times, and times how long the text of `watched` takes to follow each move. */
function follow(slider: Locator, watched: string): Promise<number[]> {
  return slider.evaluate(async (input: HTMLInputElement, watched) => {
    const times = []
    for (let move = 0; move < 10; move++) {
      const [before, start] = [document.querySelector(watched)!.textContent, performance.now()]
      input.valueAsNumber += 5
      input.dispatchEvent(new Event('input'))
      while (document.querySelector(watched)!.textContent === before) await new Promise(requestAnimationFrame)
      await new Promise((painted) => setTimeout(painted))
      times.push(performance.now() - start)
    }
    return times
  }, watched)
}

/** The time between frames while `work` goes on. */
async function framesDuring(work: () => Promise<unknown>): Promise<number[]> {
  const record = await page.evaluateHandle(() => {
    const record = { gaps: [] as number[], isOn: true }
    void (async () => {
      for (let last = performance.now(); record.isOn; last = performance.now()) {
        await new Promise(requestAnimationFrame)
        record.gaps.push(performance.now() - last)
      }
    })()
    return record
  })
  await work()
  return record.evaluate((record) => Object.assign(record, { isOn: false }).gaps)
}

async function sweepPointer(from: { x: number; y: number }): Promise<void> {
  await page.mouse.move(from.x, from.y)
  await page.mouse.down()
  await page.mouse.move(from.x + 120, from.y + 60, { steps: 60 })
  await page.mouse.up()
}

/** The champion, then scales that are blended in pairs until one estimate is left. */
function largePipeline(): object {
  const champion = presetNamed('champion')
  const blocks: object[] = [...champion.blocks]
  const loose: string[] = []
  const add = (block: object): number =>
    loose.push(`b${blocks.push({ id: `b${blocks.length + 1}`, ...block })}`)
  while (blocks.length + loose.length < BLOCKS) {
    add({
      type: 'readout-scale',
      parameters: { scale: 1 - loose.length / 1e4 },
      inputs: { estimate: 'blend' },
    })
  }
  while (loose.length > 1)
    add({ type: 'fixed-blend', inputs: { analytic: loose.shift(), sampled: loose.shift() } })
  return { ...champion, name: 'large', blocks, output: loose[0] }
}

const rowsSlider = page.getByLabel('Rows, slider')
const meter = '[role=meter] .flops'

try {
  await measure('Launch, to a billed pipeline', async () => {
    await page.locator(meter).waitFor()
    return [performance.now() - launchedAt]
  })
  await measure(
    'First click, to a score on 3 Phase 1 MLPs',
    once(() => bench.runAndWait()),
  )
  await page.getByRole('figure', { name: 'Error by layer' }).waitFor()
  await measure('Readout scale, to the score and its chart', () =>
    follow(page.getByLabel('Scale, slider'), '[data-testid=score]'),
  )
  await measure('Rows, to the meter', () => follow(rowsSlider, meter))

  await bench.command('round: phase 2')
  await bench.fill('Rows', '30000')
  await bench.run.click()
  await page
    .getByRole('contentinfo')
    .getByText(/layer \d/)
    .waitFor({ timeout: 120_000 })
  await measure('Phase 2 run: rows, to the meter', () => follow(rowsSlider, meter))
  await measure('Phase 2 run: a frame while typing', () =>
    framesDuring(() =>
      page.getByLabel('Hypothesis').pressSequentially('typing goes on '.repeat(4), { delay: 30 }),
    ),
  )
  await measure(
    'Phase 2 run: Stop',
    once(() => bench.stop.click().then(() => page.getByText('Queue idle').waitFor())),
  )
  await bench.command('round: phase 1')

  const path = join(home, 'large.json')
  writeFileSync(path, JSON.stringify(largePipeline()))
  await answerDialogsWith(app, path)
  await measure(
    `${BLOCKS} blocks: open and lay out`,
    once(() => page.keyboard.press('ControlOrMeta+O').then(() => bench.card(`b${BLOCKS}`).waitFor())),
  )
  await bench.command('select points')
  await measure(`${BLOCKS} blocks: rows, to the meter`, () => follow(rowsSlider, meter))
  await measure(`${BLOCKS} blocks: a frame while panning`, async () => {
    const from = await bench.place(0.1, 0.5)
    return framesDuring(() => sweepPointer(from))
  })
  await bench.command('select b100')
  await bench.inspector.getByLabel('Block name').waitFor()
  await measure(`${BLOCKS} blocks: a frame while dragging one`, async () => {
    const from = await middleOf(bench.card('b100'))
    return framesDuring(() => sweepPointer(from))
  })
  report('The window', rows)
} finally {
  await app.close()
  tearDown()
}
