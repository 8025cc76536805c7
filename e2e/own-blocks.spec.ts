import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { projectRoot, whest } from '#test/tools'
import { callEngine } from './engine'
import { bin, expect, test } from './fixtures'

const inHome = (home) => ({ cwd: home, env: { ...process.env, WHETSTONE_HOME: home }, encoding: 'utf8' })
const whetstone = (home, args) =>
  JSON.parse(execFileSync(process.execPath, [bin, ...args, '--json'], inHome(home)))

test('the tutorial works as written', async ({ home }) => {
  const page = readFileSync(join(projectRoot, 'docs/own-blocks.md'), 'utf8')
  const [create, source, pipeline, uses] = [...page.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code)
  const follow = (commands) =>
    commands
      .trim()
      .split('\n')
      .map((command) => whetstone(home, command.split(' ').slice(1)))

  const [{ path }] = follow(create)
  writeFileSync(path, source)
  writeFileSync(join(home, 'gain.json'), pipeline)
  execFileSync(join(projectRoot, 'node_modules/.bin/tsc'), ['--project', join(home, 'blocks')], {
    stdio: 'inherit',
  })

  const [bill, withGain, without] = follow(uses)
  expect(bill.compute_utilization).toBeLessThan(0.1)
  expect(withGain.results.final_layer_mse).toBeLessThan(without.results.final_layer_mse / 2)
  execFileSync(whest, ['validate', '--estimator', join(home, 'submission/estimator.py')])

  writeFileSync(path, source.replace("'correction',", "'correction' oops,"))
  const { status, stderr } = spawnSync(process.execPath, [bin, 'cost', 'gain.json'], inHome(home))
  expect(status).toBe(1)
  expect(stderr).toContain(`${path}:6: Unexpected token`)
})

test('the open window shows a new block, a change to it, and a mistake in it', async ({ home, window }) => {
  await callEngine(window, 'catalogue', {})
  const { path } = whetstone(home, ['new-block', 'my-idea'])
  await expect(window.getByText('My idea', { exact: true })).toBeVisible()

  const source = readFileSync(path, 'utf8')
  writeFileSync(path, source.replace("'My idea'", "'Better idea'"))
  await expect(window.getByText('Better idea', { exact: true })).toBeVisible()

  writeFileSync(path, source.replace("'correction',", "'correction' oops,"))
  await expect(window.getByText('my-idea.block.ts:7')).toBeVisible()
})
