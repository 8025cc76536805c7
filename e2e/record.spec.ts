// An own block is edited after a run, and the window stays true to that run.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { callEngine, jobEnd, presetNamed } from './engine'
import { answerDialogsWith, expect, test } from './fixtures'
import { Workbench } from './workbench'

const conditions = {
  suite: { round: { round: 'phase1', width: 16, depth: 4 }, mlps: { kind: 'seed', seed: '1', count: 3 } },
  truth: { samples: 10_000 },
  backend: 'cpu',
}

test('a run is compared, reopened and exported with its own code', async ({ app, window, home }) => {
  const bench = await Workbench.under(window, conditions)
  const main = window.getByRole('main')
  const button = (name) => main.getByRole('button', { name, exact: true })
  const checklist = window.getByRole('region', { name: 'Checklist' })
  const folder = join(home, 'submission')

  const { path } = await callEngine(window, 'newBlock', { name: 'mine', folder: join(home, 'blocks') })
  const template = readFileSync(path, 'utf8').replace("'max(means - shift, 0)'", 'TEXT')
  writeFileSync(path, `import { TEXT } from './helper'\n${template}`)
  const setFormula = (text) =>
    writeFileSync(join(home, 'blocks/helper.ts'), `export const TEXT = '${text}'\n`)
  const { blocks, output, ...rest } = await presetNamed(window, 'covariance')
  const mine = { id: 'mine', type: 'mine', inputs: { estimate: output } }
  const pipeline = { ...rest, name: 'scaled', blocks: [...blocks, mine], output: 'mine' }
  for (const text of ['0.94 * means', '0.5 * means']) {
    setFormula(text)
    await jobEnd(window, (await callEngine(window, 'startRun', { ...conditions, pipeline })).id)
  }
  const row = (id) =>
    main.getByRole('row').filter({ has: window.getByLabel(`Select run ${id}`, { exact: true }) })

  await test.step("Compare shows the source's diff", async () => {
    await bench.goTo('Runs')
    await row(1).getByRole('gridcell').nth(1).click()
    await row(2).getByRole('checkbox').click()
    await button('Compare').click()
    await expect(main.locator('del')).toHaveText("-export const TEXT = '0.94 * means'")
    await expect(main.locator('ins')).toHaveText("+export const TEXT = '0.5 * means'")
  })

  await test.step('the reopened run says that it has its own code, and exports that', async () => {
    await bench.goTo('Runs')
    await row(1).getByRole('gridcell').nth(1).click()
    await button('Reopen').click()
    await expect(bench.standing).toContainText('Run 1')
    await window.reload()
    await bench.card('mine').click()
    await expect(bench.inspector).toContainText('as a run recorded it')
    await bench.goTo('Export')
    await expect(checklist).toContainText('runs on 3 MLPs of run 1')
    await expect(main).toContainText('Do not submit this export')
    await expect(main).not.toContainText('whest submit')
    await answerDialogsWith(app, folder)
    await button('Export to folder…').click()
    await expect(bench.messages).toContainText('Exported to')
    expect(readFileSync(join(folder, 'estimator.py'), 'utf8')).toContain('0.94 * ')
  })

  await test.step('back on its file, a design that predicts NaN cannot be exported', async () => {
    setFormula('sqrt(means * means - 0.001)')
    await bench.goTo('Build')
    await bench.card('mine').click()
    await button('Use the file as it is now').click()
    await bench.goTo('Export')
    await expect(checklist).toContainText('predicts NaN')
    await expect(button('Export to folder…')).toBeDisabled()
    await expect(button('Save archive')).toBeDisabled()
  })
})
