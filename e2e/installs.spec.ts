// Whetstone as users get it: installed outside the checkout with npm's defaults, or as the desktop app.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { chromium } from '@playwright/test'
import { projectRoot, python } from '#test/tools'
import { runPreset } from './engine'
import { expect, test } from './fixtures'
import { Workbench } from './workbench'

const CHAMPION = ['run', 'champion', '--round', 'phase1', '--seed', '42', '--n-mlps', '3', '--json']

/** The user's environment, without what `npm run` added from the checkout's settings. */
const userEnvironment = (home) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  WHETSTONE_HOME: home,
  WHETSTONE_PYTHON: python,
})
const run = async (program, args, options) => (await promisify(execFile)(program, args, options)).stdout

/** Starts a program that opens the window, and hands over that window. The fuses rule out Playwright's own launch. */
async function withWindowOf(program, args, home, use) {
  const child = spawn(program, [...args, '--remote-debugging-port=0'], { env: userEnvironment(home) })
  const exited = once(child, 'exit')
  try {
    let log = ''
    child.stderr.on('data', (text) => (log += text))
    await expect.poll(() => log).toContain('DevTools listening on')
    const browser = await chromium.connectOverCDP(log.match(/ws:\S+/)[0])
    const findWindow = () =>
      browser
        .contexts()[0]
        .pages()
        .find((page) => page.url().includes('index.html'))
    await expect.poll(() => Boolean(findWindow())).toBe(true)
    await findWindow().waitForLoadState()
    await use(findWindow())
  } finally {
    child.kill()
    await exited
  }
}

async function expectWindowToScore(window) {
  const suite = { round: { round: 'phase1' }, mlps: { kind: 'seed', seed: '42', count: 1 } }
  const { score } = await runPreset(window, 'covariance', { suite, backend: 'cpu' })
  expect(score.officialMse).toBeLessThan(1e-3)

  // Our Python scripts are there too.
  const bench = new Workbench(window)
  await expect(bench.meter).toBeVisible()
  await bench.drop(join(projectRoot, 'bench/covariance_estimator.py'))
  await expect(window.getByTestId('measured')).toHaveText('1,632,449,727', { timeout: 60_000 })
}

async function installAndUse(home, source, npmFlags) {
  const folder = join(home, 'project')
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), '{}')

  // onnxruntime's install script honours this proxy, so a try at its CUDA download ends here and fails the install.
  const proxy = createServer((socket) => socket.destroy()).unref()
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  const env = {
    ...userEnvironment(home),
    GLOBAL_AGENT_HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`,
  }
  await run('npm', ['install', '--no-audit', '--prefer-offline', ...npmFlags, source], { cwd: folder, env })

  const bin = join(folder, 'node_modules/.bin/whetstone')
  const { results } = JSON.parse(await run(bin, CHAMPION, { cwd: folder, env }))
  expect(results.per_mlp).toHaveLength(3)
  expect(results.final_layer_mse).toBeLessThan(3e-5)
  await withWindowOf(bin, ['open', '--'], home, expectWindowToScore)

  // The manual's script has its types under Node's own resolution, and runs on the same store.
  const [, script] = /^```js\n(.*?)^```/ms.exec(readFileSync(join(projectRoot, 'docs/library.md'), 'utf8'))
  writeFileSync(
    join(folder, 'study.mjs'),
    `${script}// @ts-expect-error\nconst wrong = () => whetstone.run({})\n`,
  )
  const checks = ['--checkJs', '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023']
  await run(join(projectRoot, 'node_modules/.bin/tsc'), [...checks, 'study.mjs'], { cwd: folder })
  expect(await run(process.execPath, ['study.mjs'], { cwd: folder, env })).toMatch(/is .*× better/)
  expect(existsSync(join(folder, 'submission/estimator.py'))).toBe(true)
  expect(JSON.parse(await run(bin, ['runs', '--json'], { env })).map(({ name }) => name)).toContain('shrunk')

  // A new block has its types, and loads.
  await run(bin, ['new-block', 'mine'], { env })
  await run(join(projectRoot, 'node_modules/.bin/tsc'), ['--project', join(home, 'blocks')])
  expect(JSON.parse(await run(bin, ['blocks', '--json'], { env }))).toContainEqual(
    expect.objectContaining({ name: 'mine' }),
  )
}

test('the tarball, where every install script runs, as under npm 10', async ({ home }) => {
  const packed = await run('npm', ['pack', '--json', '--pack-destination', home], { cwd: projectRoot })
  await installAndUse(home, join(home, JSON.parse(packed)[0].filename), ['--dangerously-allow-all-scripts'])
})

test('the last commit, from a git URL', async ({ home }) => {
  await installAndUse(home, `git+${pathToFileURL(projectRoot)}`, [])
})

test('the unpacked desktop app', async ({ home }) => {
  test.skip(process.platform !== 'linux', 'Knows only the Linux layout')
  await run('npm', ['run', 'package', '--', 'dir'], { cwd: projectRoot })
  const program = join(projectRoot, 'dist/linux-unpacked/whetstone')
  await withWindowOf(program, process.getuid() === 0 ? ['--no-sandbox'] : [], home, expectWindowToScore)
})
