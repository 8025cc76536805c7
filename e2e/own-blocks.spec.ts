import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import pMap from 'p-map'
import { projectRoot, whest } from '#test/tools'
import { callEngine } from './engine'
import { answerDialogsWith, expect, test, whetstone } from './fixtures'
import { Workbench } from './workbench'

test('the tutorial works as written', async ({ home }) => {
  const page = readFileSync(join(projectRoot, 'docs/own-blocks.md'), 'utf8')
  const [create, source, pipeline, uses] = [...page.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code)
  const follow = (commands) =>
    pMap(commands.trim().split('\n'), (command) => whetstone(home, command.split(' ').slice(1)), {
      concurrency: 1,
    })

  const [{ path }] = await follow(create)
  writeFileSync(path, source)
  writeFileSync(join(home, 'gain.json'), pipeline)
  execFileSync(join(projectRoot, 'node_modules/.bin/tsc'), ['--project', join(home, 'blocks')], {
    stdio: 'inherit',
  })

  const [bill, withGain, without] = await follow(uses)
  expect(bill.compute_utilization).toBeLessThan(0.1)
  expect(withGain.results.final_layer_mse).toBeLessThan(without.results.final_layer_mse / 2)
  execFileSync(whest, ['validate', '--estimator', join(home, 'submission/estimator.py')])

  writeFileSync(path, source.replace("'correction',", "'correction' oops,"))
  await expect(whetstone(home, ['cost', 'gain.json'])).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${path}:6: Unexpected token`),
  })
})

test('a block made in the window shows in the library, as does a change to it and a mistake in it', async ({
  shared,
}) => {
  const { window, home } = shared
  await Workbench.reset(window)
  await window.getByRole('button', { name: 'Your own blocks' }).click()
  const dialog = window.getByRole('dialog')
  await expect(dialog).toContainText('No blocks yet')
  await dialog.getByLabel('Name').fill('../up')
  await window.keyboard.press('Enter')
  await expect(dialog.getByRole('alert')).toContainText('small letters')
  await dialog.getByLabel('Name').fill('my-idea')
  await window.keyboard.press('Enter')
  await expect(dialog.getByRole('region')).toContainText('my-idea.block.ts')
  await window.keyboard.press('Escape')
  await expect(window.getByText('My idea', { exact: true })).toBeVisible()

  const path = join(home, 'blocks/my-idea.block.ts')
  const source = readFileSync(path, 'utf8')
  writeFileSync(path, source.replace("'My idea'", "'Better idea'"))
  await expect(window.getByText('Better idea', { exact: true })).toBeVisible()

  writeFileSync(path, source.replace("'correction',", "'correction' oops,"))
  await expect(window.getByText('my-idea.block.ts:7')).toBeVisible()
  rmSync(path)
  await expect(window.getByText('my-idea.block.ts:7')).toBeHidden()
})

test('a folder is trusted only once the user has picked it and agreed, in native dialogs', async ({
  shared,
}) => {
  const { app, window, home } = shared
  const bench = await Workbench.reset(window)
  const folder = join(home, 'theirs')
  await whetstone(home, ['new-block', 'their-idea', '--folder', folder])
  const block = window.getByText('Their idea', { exact: true })
  async function trust(button) {
    await app.evaluate(({ dialog }, button) => {
      globalThis.asked = undefined
      dialog.showMessageBox = async (_window, question) => {
        globalThis.asked = question.message
        return { response: button ? question.buttons.indexOf(button) : question.defaultId }
      }
    }, button)
    await window.getByRole('button', { name: 'Trust a folder' }).click()
    await expect.poll(() => app.evaluate(() => asked)).toBe(`Trust ${folder}?`)
  }
  await expect(callEngine(window, 'newBlock', { name: 'other', folder })).rejects.toThrow(
    'not a trusted folder',
  )
  expect(
    await window.evaluate((folder) => desktop.callFiles('trustFolder', [folder]), folder),
  ).toHaveProperty('error')

  await bench.command('your own blocks')
  await answerDialogsWith(app, folder)
  await trust()
  expect(await callEngine(window, 'listBlockFolders', {})).toHaveLength(1)
  await trust('Trust This Folder')
  await expect(block).toBeVisible()
  await window.getByRole('button', { name: 'Stop trusting' }).click()
  await expect(block).toBeHidden()
  await window.keyboard.press('Escape')
})
