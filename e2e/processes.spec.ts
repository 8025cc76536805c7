import { callEngine, jobEnd, presetNamed, runPreset } from './engine'
import { expect, test } from './fixtures'

const suite = { round: { width: 32, depth: 4 }, mlps: { kind: 'seed', seed: '42', count: 2 } }
const small = { suite, truth: { samples: 20_000 } }
/** Takes far longer than any test waits. */
const endless = {
  suite: { ...suite, round: { width: 256, depth: 16 } },
  truth: { samples: 1e9 },
  backend: 'cpu',
}

const processesNamed = (app, name) =>
  app.evaluate(
    ({ app }, name) => app.getAppMetrics().flatMap((found) => (found.name === name ? [found.pid] : [])),
    name,
  )

async function startEndlessRun(app, window) {
  const job = await callEngine(window, 'startRun', {
    ...endless,
    pipeline: await presetNamed(window, 'covariance'),
  })
  await expect.poll(() => processesNamed(app, 'Whetstone worker')).not.toEqual([])
  return job
}

test('a run on the GPU back end scores as it does on the CPU', async ({ app, window }) => {
  const onCpu = await runPreset(window, 'exact-pairs', { ...small, backend: 'cpu' })
  const onGpu = await runPreset(window, 'exact-pairs', { ...small, backend: 'gpu' })
  expect([onCpu.backend, onGpu.backend]).toEqual(['cpu', 'gpu'])
  expect(onGpu.score.officialMse / onCpu.score.officialMse).toBeCloseTo(1, 2)
  expect(app.windows().map((page) => page.url())).toContain('whetstone://app/gpu.html')
})

test('bills are answered during a job, and a dead worker costs that job alone', async ({ app, window }) => {
  const { id } = await startEndlessRun(app, window)
  const pipeline = await presetNamed(window, 'champion')
  const { bill } = await callEngine(window, 'check', { pipeline, round: { round: 'phase1' } })
  expect(bill.flops).toBeGreaterThan(1e9)
  expect(await callEngine(window, 'listJobs', {})).toMatchObject([{ id, state: 'running' }])

  for (const pid of await processesNamed(app, 'Whetstone worker')) process.kill(pid, 'SIGKILL')
  expect(await jobEnd(window, id)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('ended unexpectedly'),
  })
  await runPreset(window, 'covariance', small)
})

test('a dead engine starts again with its runs, and leaves no worker behind', async ({ app, window }) => {
  const run = await runPreset(window, 'covariance', small)
  await startEndlessRun(app, window)
  const workers = await processesNamed(app, 'Whetstone worker')
  await window.evaluate(() => desktop.onEngineRestart(() => (self.hasRestarted = true)))

  process.kill((await processesNamed(app, 'Whetstone engine'))[0], 'SIGKILL')
  await window.waitForFunction(() => self.hasRestarted)
  expect(await callEngine(window, 'listRuns', {})).toMatchObject([{ id: run.id }])
  await expect
    .poll(async () => (await processesNamed(app, 'Whetstone worker')).filter((pid) => workers.includes(pid)))
    .toEqual([])
})
