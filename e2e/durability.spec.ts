import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { findOnPath } from '#test/tools'
import { callEngine } from './engine'
import { expect, processesOf, test, whetstone } from './fixtures'
import { Workbench } from './workbench'

const small = {
  suite: { round: { width: 24, depth: 3 }, mlps: { kind: 'seed', seed: '42', count: 2 } },
  truth: { samples: 20_000 },
}
const inShell = [
  'run',
  'covariance',
  '--width',
  '24',
  '--depth',
  '3',
  '--n-mlps',
  '2',
  '--n-samples',
  '20000',
]
const rowsOf = ({ blocks }) => blocks.find(({ id }) => id === 'points').parameters.rows

test('with two shells on its store, kills of the engine and the app at random moments lose no run and no edit', async ({
  launch,
  home,
}) => {
  let app = await launch()
  let bench = await Workbench.under(await app.firstWindow(), small)
  const finished = new Set()
  let isBusy = true
  const shells = [1, 2].map(async () => {
    while (isBusy) finished.add((await whetstone(home, inShell)).run_id)
  })

  // More rounds, or another seed, make a longer trial.
  const pauses = fc.sample(fc.noBias(fc.nat(400)), {
    seed: Number(process.env.KILL_SEED ?? 1),
    numRuns: Number(process.env.KILLS ?? 4),
  })
  for (const [round, pause] of pauses.entries()) {
    const rows = 100 + round
    finished.add(await bench.runAndWait())
    const [engine] = await processesOf(app, 'engine')
    await bench.run.click()
    if (round % 4 === 3) {
      await bench.fill('Rows', String(rows))
      await expect.poll(async () => rowsOf(await bench.pipeline())).toBe(rows)
      await bench.page.waitForTimeout(pause)
      await Promise.all([app.waitForEvent('close'), app.process().kill('SIGKILL')])
      app = await launch()
      bench = new Workbench(await app.firstWindow())
    } else {
      // This edit races the kill, so the page may have to send it again.
      const killed = bench.page.waitForTimeout(pause).then(() => process.kill(engine, 'SIGKILL'))
      await Promise.all([killed, bench.fill('Rows', String(rows))])
      await expect.poll(() => processesOf(app, 'engine')).toEqual([expect.not.closeTo(engine)])
    }
    await expect(bench.page.getByLabel('Rows', { exact: true })).toHaveValue(String(rows))
    await expect.poll(async () => rowsOf(await bench.pipeline())).toBe(rows)
  }
  isBusy = false
  await Promise.all(shells)

  const stored = await callEngine(bench.page, 'listRuns', {})
  expect(stored.map(({ id }) => id)).toEqual(expect.arrayContaining([...finished]))
  for (const { id } of stored)
    expect((await callEngine(bench.page, 'getRun', { id })).score.mlps).toHaveLength(2)
  await bench.goTo('Runs')
  await expect(bench.page.getByRole('grid')).toHaveAttribute('aria-rowcount', String(stored.length + 1))
})

test('on a full disk the window says so, and holds edits and notes until there is room', async ({
  app,
  window,
}) => {
  test.skip(!findOnPath('prlimit'), 'Needs prlimit, to refuse the writes of one process')
  const bench = await Workbench.under(window, small)
  const id = await bench.runAndWait()
  const [engine] = await processesOf(app, 'engine')
  const allowFilesOf = (bytes) => execFileSync('prlimit', ['--pid', String(engine), `--fsize=${bytes}:`])
  const warning = window.getByRole('contentinfo').getByRole('alert')

  allowFilesOf(0)
  await bench.fill('Rows', '321')
  await expect(warning).toContainText(/not stored yet.*full/)
  await bench.run.click()
  await expect(bench.messages).toContainText(/failed.*full/)
  await bench.goTo('Runs')
  await window.getByLabel('Note', { exact: true }).fill('typed on a full disk')
  await bench.openPreset('covariance')

  allowFilesOf('unlimited')
  await expect(warning).toBeHidden()
  const drafts = await callEngine(window, 'listDrafts', {})
  expect(rowsOf(drafts.find(({ pipeline }) => pipeline.name === 'champion').pipeline)).toBe(321)
  expect(await callEngine(window, 'listRuns', {})).toMatchObject([{ id, note: 'typed on a full disk' }])
})

test('closing the window keeps what was still being typed', async ({ app, window, launch }) => {
  await window.getByLabel('Rows', { exact: true }).fill('4321')
  await Promise.all([
    app.waitForEvent('close'),
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close()),
  ])
  await expect((await (await launch()).firstWindow()).getByLabel('Rows', { exact: true })).toHaveValue('4321')
})
