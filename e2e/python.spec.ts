import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pipelineText } from '#shared/pipeline/file'
import { pythonPipeline } from '#shared/pipeline/python'
import { estimator, firstLine, sampler, writeEstimator } from '#test/estimators'
import { python } from '#test/tools'
import { callEngine } from './engine'
import { answerDialogsWith, clickMenu, expect, test } from './fixtures'
import { Workbench } from './workbench'

process.env.WHETSTONE_PYTHON = python
const round = { round: 'phase2', width: 16, depth: 4, flopBudget: 2e6 }
const conditions = {
  suite: { round, mlps: { kind: 'seed', seed: '1', count: 3 } },
  truth: { samples: 20_000 },
}
const patience = { timeout: 60_000 }

test('a dropped estimator is billed by line, followed as it is saved, run and checked', async ({
  app,
  window,
  home,
}) => {
  const bench = await Workbench.under(window, conditions)
  const [folder, mark] = [join(home, 'mine'), join(home, 'ran')]
  const version = (body) => `${estimator(body)}open(${JSON.stringify(mark)}, "w")\n`
  const path = writeEstimator(
    { 'estimator.py': version(sampler('100 + int(99 * abs(mlp.weights[0][0, 0]))')) },
    folder,
  )
  const button = (name) => window.getByRole('button', { name, exact: true })
  const line = (number) => window.getByRole('listitem', { name: `Line ${number}`, exact: true })

  await test.step('a pipeline that names it neither runs it nor shows it', async () => {
    writeFileSync(join(folder, 'named.json'), pipelineText(pythonPipeline('estimator.py')))
    await bench.drop(join(folder, 'named.json'))
    await bench.showTab('By line')
    await expect(window.getByRole('tabpanel')).toContainText(`${folder} is not a trusted folder`)
    await expect(callEngine(window, 'openPythonCopy', { name: 'a.py', base64: '' })).rejects.toThrow(
      'Refused',
    )
    expect(existsSync(mark)).toBe(false)
  })

  await test.step('dropping the file itself bills it', async () => {
    await bench.drop(path)
    await expect(line(firstLine + 3)).toContainText(/\d\d\.\d%/, patience)
    await expect(bench.meter).toContainText(/Measured, [\d.]+% to [\d.]+%/)
    await bench.runAndWait()
  })

  await test.step('saving it bills it again, and offers the run', async () => {
    writeFileSync(path, version(`fnp.sum(mlp.weights[0], axis=(0, 1))\n${sampler('400')}`))
    await expect(bench.messages).toContainText(
      /estimator.py was saved, and takes 4\d\.\d% of the budget/,
      patience,
    )
    await expect(bench.standing).toContainText(/Live|Out of date/)
    await button('Run it').click()
    await expect(bench.standing).toContainText('Run 2', patience)
    await button('Does it hold? Compare the two runs').click()
    await expect(window.getByRole('main')).toContainText('+        fnp.sum(mlp.weights[0], axis=(0, 1))')
    await bench.goTo('Inspect')
    await expect(window.getByRole('figure', { name: 'Residuals' }).first()).toBeVisible(patience)
  })

  await test.step('Check finds what only the grader would raise, and that outlives a reload', async () => {
    await bench.goTo('Build')
    await bench.showTab('By line')
    await button('Check').click()
    await expect(window.getByRole('tabpanel')).toContainText('The grader would fail it', patience)
    await window.reload()
    await expect(window.getByRole('list', { name: 'Findings' })).toContainText(
      `estimator.py:${firstLine} On the grader`,
    )
  })

  await test.step('a saved pipeline names it from its own folder', async () => {
    await answerDialogsWith(app, join(home, 'saved.json'))
    await clickMenu(app, 'save-as')
    await expect(bench.messages).toContainText('Saved')
    expect(readFileSync(join(home, 'saved.json'), 'utf8')).toContain('"file": "mine/estimator.py"')
  })
})

test('a browser takes a copy of a dropped estimator', async ({ tab, home }) => {
  const bench = new Workbench(tab)
  await bench.meter.waitFor()
  await bench.drop(writeEstimator({ 'mine.py': estimator('raise KeyError(1)') }, home))
  await expect(tab.getByRole('tabpanel')).toContainText(`mine.py:${firstLine} raised KeyError: 1`, patience)
})
