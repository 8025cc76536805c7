import { spawn } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { freePort } from '#test/ports'
import { findQueueServer } from '#test/tools'
import { callEngine } from './engine'
import { bin, expect, test } from './fixtures'
import { Workbench } from './workbench'

const PASSWORD = 'open-sesame-417'
const children = []
test.afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')))

test('runs and sweeps go to the cluster once it is connected, and its password is never stored', async ({
  window,
  home,
}) => {
  test.skip(!findQueueServer(), 'Needs Valkey or Redis')
  const start = (program, args) =>
    children.push(
      spawn(program, args, {
        cwd: home,
        stdio: 'ignore',
        env: { ...process.env, WHETSTONE_HOME: join(home, 'worker') },
      }),
    )
  const port = await freePort()
  const queue = `redis://:${PASSWORD}@127.0.0.1:${port}`
  start(findQueueServer(), [
    '--port',
    `${port}`,
    '--bind',
    '127.0.0.1',
    '--save',
    '',
    '--requirepass',
    PASSWORD,
  ])
  const tasksDone = async () => (await callEngine(window, 'clusterStatus', { queue })).workers[0].tasksDone
  const bench = await Workbench.under(window, {
    suite: { round: { width: 24, depth: 3 }, mlps: { kind: 'seed', seed: '42', count: 2 } },
    truth: { samples: 20_000 },
  })
  const status = window.getByRole('contentinfo')

  await bench.goTo('Data')
  await bench.showTab('Cluster')
  await window.getByRole('textbox', { name: 'Queue' }).fill(queue)
  await window.getByRole('button', { name: 'Connect' }).click()
  await expect(status).toContainText('Cluster')

  await bench.goTo('Build')
  await bench.run.click()
  await expect(status).toContainText('Waiting for a worker')
  start(process.execPath, [bin, 'worker', '--queue', queue, '--cores', '1'])
  await expect(bench.standing).toHaveText('Run 1', { timeout: 60_000 })
  const score = await bench.score.innerText()

  await bench.goTo('Experiments')
  await window.getByRole('combobox', { name: 'Parameter' }).selectOption('points.rows')
  await window.getByLabel('Values').fill('100, 200, 300')
  const afterRun = await tasksDone()
  await window.getByRole('button', { name: 'Sweep 3 points' }).click()
  await expect(window.getByRole('region', { name: 'Earlier sweeps' })).toContainText('points.rows')
  await expect.poll(tasksDone).toBeGreaterThan(afterRun + 1)

  // With the server gone, only this machine can do the next run.
  children.forEach((child) => child.kill('SIGKILL'))
  await status.getByRole('button', { name: 'Cluster' }).click()
  await window.getByRole('dialog').getByLabel('Computed by').selectOption('This machine')
  await window.keyboard.press('Escape')
  await bench.goTo('Build')
  await bench.runAndWait()
  await expect(bench.score).toHaveText(score)
  for (const name of readdirSync(home).filter((name) => name.includes('.db')))
    expect(readFileSync(join(home, name)).includes(PASSWORD), name).toBe(false)
})
