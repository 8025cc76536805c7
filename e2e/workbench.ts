import { expect, type Locator, type Page } from '@playwright/test'
import type { Draft, Setting } from '#shared/api/workspace'
import type { Pipeline } from '#shared/pipeline/file'
import { callEngine } from './engine'

interface Point {
  x: number
  y: number
}

export async function middleOf(element: Locator): Promise<Point> {
  const { x, y, width, height } = (await element.boundingBox())!
  return { x: x + width / 2, y: y + height / 2 }
}

const lastRuns = new WeakMap<Page, number>()

/** What a user does in the frame and on the Build screen. */
export class Workbench {
  readonly meter: Locator
  readonly canvas: Locator
  readonly inspector: Locator
  readonly messages: Locator
  readonly score: Locator
  readonly standing: Locator
  readonly run: Locator
  readonly stop: Locator

  constructor(readonly page: Page) {
    this.meter = page.getByRole('meter')
    this.canvas = page.getByRole('region', { name: 'Canvas' })
    this.inspector = page.getByRole('complementary', { name: 'Inspector' })
    this.messages = page.getByRole('region', { name: 'Messages' })
    this.score = page.getByTestId('score')
    this.standing = page.getByTestId('standing')
    this.run = page.getByRole('banner').getByRole('button', { name: 'Run', exact: true })
    this.stop = page.getByRole('banner').getByRole('button', { name: 'Stop' })
  }

  /** Brings a window that other tests have used back to the champion, under the default conditions. */
  static async reset(page: Page): Promise<Workbench> {
    const bench = new Workbench(page)
    const round = await page
      .getByRole('button', { name: /^Round:/ })
      .first()
      .textContent()
    if (!/Phase 1.*3 MLPs, seed 42/.test(round!)) await Workbench.under(page, null)
    await bench.goTo('Build')
    await bench.openPreset('champion')
    await bench.expectShare(/^9\.\d%$/)
    return bench
  }

  /** Sets the round, the MLPs and the truth, as if they had been chosen before the last start. */
  static async under(page: Page, conditions: Setting): Promise<Workbench> {
    const bench = new Workbench(page)
    await bench.meter.waitFor()
    await callEngine(page, 'setSetting', { key: 'conditions', value: conditions })
    // The draft would bring its own round back.
    const { pipeline, ...draft } = await bench.draft()
    await callEngine(page, 'saveDraft', { ...draft, pipeline: { ...pipeline, round: undefined } })
    await page.reload()
    await bench.meter.waitFor()
    return bench
  }

  /** As a user drops a file from outside, which no script in the page can imitate. */
  async drop(path: string): Promise<void> {
    const session = await this.page.context().newCDPSession(this.page)
    const drag = { x: 600, y: 300, data: { items: [], files: [path], dragOperationsMask: 1 } }
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await session.send('Input.dispatchDragEvent', { type, ...drag })
  }

  card(id: string): Locator {
    return this.page.locator(`[data-card="${id}"]`)
  }

  /** `name` is `block.port`. */
  port(side: 'inputs' | 'outputs', name: string): Locator {
    const [block, port] = name.split('.')
    return this.card(block).locator(`[data-side=${side}][data-port="${port}"]`)
  }

  portPoint(side: 'inputs' | 'outputs', name: string): Promise<Point> {
    return middleOf(this.port(side, name).locator('svg'))
  }

  /** A point given as shares of the canvas's width and height. */
  async place(across: number, down: number): Promise<Point> {
    const { x, y, width, height } = (await this.canvas.boundingBox())!
    return { x: Math.round(x + width * across), y: Math.round(y + height * down) }
  }

  async hold(from: Point, to: Point, button: 'left' | 'middle' = 'left'): Promise<void> {
    await this.page.mouse.move(from.x, from.y)
    await this.page.mouse.down({ button })
    await this.page.mouse.move(from.x + 5, from.y + 5)
    await this.page.mouse.move(to.x, to.y, { steps: 2 })
  }

  async drag(from: Point, to: Point, button: 'left' | 'middle' = 'left'): Promise<void> {
    await this.hold(from, to, button)
    await this.page.mouse.up({ button })
  }

  async wire(from: string, to: string): Promise<void> {
    await this.drag(await this.portPoint('outputs', from), await this.portPoint('inputs', to))
  }

  /** Types into the search box that has just opened, and takes the first match. */
  async pick(text: string): Promise<void> {
    const box = this.page.getByRole('combobox', { name: /^(Search commands|Add a block)/ })
    await expect(box).toBeFocused()
    await this.page.keyboard.insertText(text)
    await this.page.keyboard.press('Enter')
    await box.waitFor({ state: 'hidden' })
  }

  async command(title: string): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+K')
    await this.pick(title)
  }

  async addBlock(title: string, at: Point): Promise<void> {
    await this.page.mouse.dblclick(at.x, at.y)
    await this.pick(title)
  }

  async openPreset(name: string): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+P')
    await this.page.getByLabel('Search presets').fill(name)
    await this.page.keyboard.press('Enter')
    await expect(this.page).toHaveTitle(`${name} – Whetstone`)
  }

  async fill(label: string, text: string): Promise<void> {
    const field = this.page.getByLabel(label, { exact: true })
    await field.fill(text)
    await field.press('Enter')
  }

  async goTo(screen: string): Promise<void> {
    await this.page.getByRole('navigation', { name: 'Screens' }).getByRole('button', { name: screen }).click()
  }

  async showTab(name: string): Promise<void> {
    await this.page.getByRole('tab', { name }).click()
  }

  async expectShare(text: string | RegExp): Promise<void> {
    await expect(this.meter.locator('strong')).toHaveText(text)
  }

  /** Runs the pipeline, and gives the id of the run once its score is shown. */
  async runAndWait(): Promise<number> {
    const shown = async (): Promise<number> =>
      Number(/Run (\d+)/.exec((await this.standing.allInnerTexts()).join())?.[1] ?? 0)
    // A pipeline that has just opened may still be about to show an earlier run of its own.
    const before = Math.max(await shown(), lastRuns.get(this.page) ?? 0)
    await this.run.click()
    await expect.poll(shown, { timeout: 90_000, intervals: [100] }).toBeGreaterThan(before)
    return lastRuns.set(this.page, await shown()).get(this.page)!
  }

  /** The document, as its draft holds it. That lags behind the screen, so poll it. Desktop only. */
  async pipeline(): Promise<Pipeline> {
    return (await this.draft()).pipeline
  }

  async draft(): Promise<Draft> {
    const [settings, drafts] = await Promise.all([
      callEngine(this.page, 'getSettings', {}),
      callEngine(this.page, 'listDrafts', {}),
    ])
    // A new document's draft and its id are stored one after the other.
    return (
      drafts.find(({ id }) => id === (settings.document as { id: string } | undefined)?.id) ?? this.draft()
    )
  }
}
