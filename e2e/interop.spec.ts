import { execFileSync } from 'node:child_process'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { python, whest } from '#test/tools'
import { callEngine } from './engine'
import { answerDialogsWith, bin, expect, test } from './fixtures'
import { Workbench } from './workbench'

process.env.WHETSTONE_PYTHON = python

test('a design leaves as a verified submission, and its report comes back as a run', async ({
  app,
  window,
  home,
}) => {
  test.setTimeout(240_000)

  const button = (name: string) => window.getByRole('main').getByRole('button', { name, exact: true })
  const [folder, dataset, report] = ['submission', 'mlps', 'report.json'].map((name) => join(home, name))
  const round = { width: 16, depth: 4, flopBudget: 2e8 }
  const conditions = {
    suite: { round, mlps: { kind: 'list', seeds: ['1', '2'] } },
    truth: { samples: 20_000 },
  }
  const bench = await Workbench.under(window, conditions)

  await test.step('truth is baked, with its time told first, and written as a dataset', async () => {
    await bench.goTo('Data')
    await expect(window.getByText(/2 MLPs to bake: about/)).toBeVisible({ timeout: 60_000 })
    await button('Bake').click()
    await expect(window.getByRole('row', { name: /and 1 more 16×4 2 / })).toBeVisible({ timeout: 60_000 })
    await answerDialogsWith(app, dataset)
    await button('Write dataset…').click()
    await window
      .getByRole('row', { name: /seed protocol 3.0/ })
      .getByRole('button', { name: 'Use' })
      .click()
    await expect(window.getByRole('banner')).toContainText('(public)')
  })

  await test.step('the export is verified, and an edited file is kept unless the user agrees', async () => {
    await bench.goTo('Export')
    await expect(window.getByRole('region', { name: 'Checklist' })).toContainText('Ready')
    await answerDialogsWith(app, folder)
    await button('Export to folder…').click()
    await expect(bench.messages).toContainText('Exported to')
    const estimator = join(folder, 'estimator.py')
    const source = readFileSync(estimator, 'utf8')
    expect(await window.getByRole('group', { name: 'Python source' }).locator('code').textContent()).toBe(
      source,
    )
    appendFileSync(estimator, '# mine\n')
    await button('Export to folder…').click()
    await expect(window.getByRole('dialog')).toContainText('estimator.py')
    expect(readFileSync(estimator, 'utf8')).toContain('# mine')
    await window.getByRole('button', { name: 'Overwrite' }).click()
    await expect.poll(() => readFileSync(estimator, 'utf8')).toBe(source)
    await button('Verify').click()
    await expect(window.getByRole('region', { name: 'Official harness' })).toContainText('Verified', {
      timeout: 120_000,
    })
  })

  await test.step('the saved pipeline scores the same in the window, on the command line and under whest', async () => {
    await bench.goTo('Build')
    const { officialScore } = await callEngine(window, 'getRun', { id: await bench.runAndWait() })
    const options = ['--dataset', dataset, '--flop-budget', String(round.flopBudget), '--json']
    const env = { ...process.env, WHETSTONE_HOME: join(home, 'elsewhere'), HF_HOME: join(home, 'cache') }
    const printed = execFileSync(process.execPath, [bin, 'run', join(folder, 'pipeline.json'), ...options], {
      env,
    })
    expect(JSON.parse(String(printed)).results.adjusted_final_layer_score).toBe(officialScore)
    writeFileSync(
      report,
      execFileSync(
        whest,
        ['run', '--estimator', join(folder, 'estimator.py'), '--no-residual-wall-time-limit', ...options],
        { env, stdio: 'pipe' },
      ),
    )
    await bench.goTo('Data')
    await bench.showTab('Imports')
    await answerDialogsWith(app, report)
    await button('Import a report…').click()
    await expect(window.getByRole('row', { name: /report whest run/ })).toBeVisible()
    const [imported] = await callEngine(window, 'listRuns', {})
    expect(imported.officialScore / officialScore).toBeCloseTo(1, 3)
  })

  await test.step('"Verified" goes when the round changes, though the program does not', async () => {
    const harness = window.getByRole('region', { name: 'Official harness' })
    await bench.goTo('Export')
    await expect(harness).toContainText('Verified')
    await Workbench.under(window, {
      ...conditions,
      suite: { ...conditions.suite, round: { ...round, flopBudget: 2.1e8 } },
    })
    await bench.goTo('Export')
    await expect(harness).toContainText('Changed since the last check')
    await expect(harness).not.toContainText('Verified')
  })

  await test.step('a design over the budget cannot be exported, and the checklist leads to the parameter', async () => {
    await bench.goTo('Build')
    await bench.card('points').click()
    await bench.fill('Rows', '200000')
    await bench.goTo('Export')
    await expect(window.getByRole('region', { name: 'Checklist' })).toContainText('Would fail on the grader')
    await expect(button('Export to folder…')).toBeDisabled()
    await window.getByRole('button', { name: 'Go to Rows, in Gaussian points' }).click()
    await expect(bench.inspector.getByLabel('Rows', { exact: true })).toBeFocused()
  })
})
