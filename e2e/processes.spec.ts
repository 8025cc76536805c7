import { callEngine, jobEnd, presetNamed, runPreset } from './engine'
import { expect, processesOf, test } from './fixtures'
import { Workbench } from './workbench'

const suite = { round: { width: 32, depth: 4 }, mlps: { kind: 'seed', seed: '42', count: 2 } }
const small = { suite, truth: { samples: 20_000 } }
/** Takes far longer than any test waits. */
const endless = {
  suite: { ...suite, round: { width: 256, depth: 16 } },
  truth: { samples: 1e9 },
  backend: 'cpu',
}

async function startEndlessRun(app, window) {
  const job = await callEngine(window, 'startRun', {
    ...endless,
    pipeline: await presetNamed(window, 'covariance'),
  })
  await expect.poll(() => processesOf(app, 'worker')).not.toEqual([])
  return job
}

test('a run on the GPU back end scores as it does on the CPU', async ({ app, window }) => {
  const onCpu = await runPreset(window, 'champion', { ...small, backend: 'cpu' })
  const onGpu = await runPreset(window, 'champion', { ...small, backend: 'gpu' })
  expect([onCpu.backend, onGpu.backend]).toEqual(['cpu', 'gpu'])
  expect(onGpu.score.officialMse / onCpu.score.officialMse).toBeCloseTo(1, 2)
  expect(app.windows().map((page) => page.url())).toContain('whetstone://app/gpu.html')

  // Its float64 work goes from the page back to the worker.
  const chainOn = async (backend) => (await runPreset(window, 'k3', { ...small, backend })).score.officialMse
  expect((await chainOn('gpu')) / (await chainOn('cpu'))).toBeCloseTo(1, 2)

  const switches = await app.evaluate(({ app }) =>
    ['ozone-platform', 'enable-features'].map((name) => app.commandLine.getSwitchValue(name)),
  )
  expect(switches[1].includes('Vulkan')).toBe(switches[0] === 'x11')
  expect(await callEngine(window, 'doctor', {})).toContainEqual(
    expect.objectContaining({ name: 'gpu speed', state: 'ok' }),
  )
})

test('bills are answered during a job, and a dead worker costs that job alone', async ({ app, window }) => {
  const { id } = await startEndlessRun(app, window)
  const pipeline = await presetNamed(window, 'champion')
  const { bill } = await callEngine(window, 'check', { pipeline, round: { round: 'phase1' } })
  expect(bill.flops).toBeGreaterThan(1e9)
  expect(await callEngine(window, 'listJobs', {})).toMatchObject([{ id, state: 'running' }])

  for (const pid of await processesOf(app, 'worker')) process.kill(pid, 'SIGKILL')
  expect(await jobEnd(window, id)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('ended unexpectedly'),
  })
  await runPreset(window, 'covariance', small)
})

test('a dead engine starts again with its runs and no old worker, and its jobs can be tried again', async ({
  app,
  window,
}) => {
  const run = await runPreset(window, 'covariance', small)
  const bench = await Workbench.under(window, endless)
  await bench.run.click()
  await bench.fill('Rows', '1000')
  await bench.run.click()
  await expect(window.getByRole('contentinfo')).toContainText('+1 queued')
  const workers = await processesOf(app, 'worker')

  process.kill((await processesOf(app, 'engine'))[0], 'SIGKILL')
  await expect(bench.messages).toContainText('2 jobs failed. The engine ended unexpectedly')
  await expect(window.getByRole('alert').filter({ hasText: 'The run failed' })).toBeVisible()
  expect(await callEngine(window, 'listRuns', {})).toMatchObject([{ id: run.id }])
  await expect
    .poll(async () => (await processesOf(app, 'worker')).filter((pid) => workers.includes(pid)))
    .toEqual([])

  await bench.messages.getByRole('button', { name: 'Retry' }).click()
  await expect(window.getByRole('contentinfo')).toContainText('+1 queued')
  await expect(window.getByText('Scoring champion')).toBeVisible()
})
