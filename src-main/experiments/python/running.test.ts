import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { readyToTrain } from '#shared/pipeline/corrector'
import { pipelineText } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { pythonPipeline } from '#shared/pipeline/python'
import { preset, testEngine } from '#test/engine'
import { estimator, firstLine, sampler, writeEstimator } from '#test/estimators'
import { scratchFolder } from '#test/scratch'
import { python } from '#test/tools'
import { openEngine } from '../../api/engine'
import { npzBytes } from '../../files/npz'
import { membersOf, packArchive } from '../../interop/export/archive'
import { submissionOf } from '../../interop/export/submission'
import { readSource } from '../../own-blocks/python/source'
import { catalogueFor } from '../../own-blocks/recorded'
import { designOf } from '../../runtime/design'

vi.stubEnv('WHETSTONE_PYTHON', python)
const engine = testEngine()
const round = { round: 'phase1', width: 16, depth: 4, flopBudget: 2e8 } as const
const mlps = { kind: 'seed', seed: '1', count: 2 } as const
const conditions = { suite: { round, mlps }, truth: { samples: 20_000 }, backend: 'cpu' } as const
const one = { suite: { round, mlps: { ...mlps, count: 1 } } }

async function run(source, more = {}, on = engine) {
  const { pipeline } = await on.call('resolvePipeline', { source })
  const { runId } = await on.finish(on.call('startRun', { ...conditions, pipeline, ...more }))
  return on.call('getRun', { id: runId })
}
const exported = (pipeline) =>
  submissionOf(designOf(pipeline, resolveRound(round), catalogueFor(engine.host, pipeline))).source
// A worker that lacks the files is asked a second time, with them.
const pythonTasks = () => engine.sent.filter(({ name, input }) => name === 'python' && !input.files).length
function laterEngine() {
  const later = openEngine({ home: engine.home, cores: 1 })
  onTestFinished(later.close)
  return later
}

test('our own export scores as its pipeline does, draws again for repeats, and is then cached', async () => {
  const pipeline = preset('champion', 'points.rows=100')
  const path = writeEstimator({ 'mine.py': `${exported(pipeline)}\nprint({"chatter": 1})\n` })
  const [theirs, ours] = [await run(path), await run(pipeline)]
  expect(theirs).toMatchObject({ name: 'mine.py', source: 'python', noiseFloor: ours.noiseFloor })
  expect(theirs.bill).toMatchObject({ flops: ours.bill.flops, measured: [{ mlps: 2 }] })
  // The harness's own cast of the result.
  expect(theirs.bill.calls - ours.bill.calls).toBe(1)
  expect(theirs.officialMse / ours.officialMse).toBeCloseTo(1, 3)

  const repeated = await run(path, { repeats: 3 })
  expect(repeated.score.random).toBe(true)
  expect(repeated.score.mlps[0].drawMse[0]).toBe(theirs.score.mlps[0].drawMse[0])
  expect(new Set(repeated.score.mlps[0].drawMse).size).toBe(3)
  const before = pythonTasks()
  expect((await run(path, { repeats: 3 })).officialMse).toBe(repeated.officialMse)
  expect(pythonTasks()).toBe(before)
})

test('a file, its folder and its archive agree, and a change to a helper or to data is seen', async () => {
  const table = (value) => npzBytes({ level: { shape: [1], data: new Float32Array([value]) } })
  const files = {
    'estimator.py': estimator('return tools.scale.times(fnp.ones((4, 16), dtype=fnp.float32) * self.level)', {
      imports: 'tools.scale',
      setup: 'self.level = fnp.load(f"{ctx.submission_dir}/table_{ctx.width}.npz")["level"]',
    }),
    'tools/scale.py': 'def times(x):\n    return x * 1.0\n',
    'table_16.npz': await table(0.5),
  }
  const path = writeEstimator(files)
  const members = membersOf(Object.entries(files).map(([name, data]) => ({ name, data: Buffer.from(data) })))
  const archive = writeEstimator({ 'submission.tar.gz': packArchive(members) })
  const first = await run(path, { ...one, repeats: 5 })
  expect(first.repeats).toBe(1)
  for (const other of [dirname(path), archive])
    expect((await run(other, one)).officialMse).toBe(first.officialMse)

  writeEstimator({ 'tools/scale.py': 'def times(x):\n    return x * 2.0\n' }, dirname(path))
  const doubled = await run(path, one)
  expect(doubled.officialMse).not.toBe(first.officialMse)
  writeEstimator({ 'table_16.npz': await table(0.25) }, dirname(path))
  expect((await run(path, one)).officialMse).toBe(first.officialMse)
  const { sourceChanges } = await engine.call('compare', { runIds: [first.id, doubled.id] })
  expect(sourceChanges).toMatchObject([
    { file: 'tools/scale.py', patch: expect.stringContaining('+    return x * 2.0') },
  ])
})

test('a file that it reads from elsewhere is named, and is never served stale', async () => {
  const level = writeEstimator({ level: '1' })
  const path = writeEstimator({
    'mine.py': estimator(`return fnp.full((4, 16), float(open(${JSON.stringify(level)}).read()))`),
  })
  const first = await run(path, one)
  expect(first.score.notices.map(({ message }) => message).join()).toContain(`It also read ${level}`)
  writeFileSync(level, '2')
  expect((await run(path, one)).officialMse).not.toBe(first.officialMse)
})

test('a pipeline runs a file only from a trusted folder, and a run keeps its predictions and source', async () => {
  const folder = scratchFolder()
  const mark = join(folder, 'ran')
  const path = writeEstimator(
    {
      'mine.py': `open(${JSON.stringify(mark)}, "w")\n${estimator(sampler('100 + int(40 * abs(mlp.weights[0][0, 0]))'))}`,
    },
    folder,
  )
  const bare = pythonPipeline('mine.py')
  const scale = {
    id: 'scale',
    type: 'readout-scale',
    parameters: { scale: 0.5 },
    inputs: { estimate: 'python' },
  }
  const file = join(folder, 'pipeline.json')
  writeFileSync(file, pipelineText({ ...bare, blocks: [...bare.blocks, scale], output: 'scale' }))
  const { pipeline } = await engine.call('resolvePipeline', { source: file })
  await expect(run(file)).rejects.toThrow(`whetstone trust ${folder}`)
  await engine.call('trustFolder', { folder })
  expect(await engine.call('check', { pipeline, round })).toMatchObject({ bill: null, problems: [] })
  expect(await engine.call('rescore', { ...conditions, pipeline })).toEqual({ state: 'needs-run' })
  expect(existsSync(mark)).toBe(false)

  const [alone, scaled] = [await run(path), await run(file)]
  const flops = ({ score }) => score.mlps.map((mlp) => mlp.flops)
  expect(new Set(flops(alone)).size).toBe(2)
  expect(flops(scaled)).toEqual(flops(alone).map((spent) => spent + 16 + 4 * 16))
  const { bill } = await engine.call('check', { pipeline, round })
  expect(bill.measured[0].range.map((charge) => charge.flops)).toEqual(flops(alone).sort())

  const errors = await engine.call('neuronErrors', { subject: { runId: alone.id }, mlp: 1 })
  writeFileSync(path, estimator('raise ValueError'))
  expect((await run(`run:${alone.id}`, { firstDraw: 1 })).failedMlps).toBe(0)
  await engine.call('distrustFolder', { folder })
  rmSync(mark)
  const later = laterEngine()
  later.host.cache.get = () => undefined
  expect(await later.call('neuronErrors', { subject: { runId: alone.id }, mlp: 1 })).toEqual(errors)
  await expect(run(`run:${alone.id}`, {}, later)).rejects.toThrow('not a trusted folder')
  expect(existsSync(mark)).toBe(false)
})

test.for([
  ['raise KeyError("oops")', 'error', `mine.py:${firstLine} raised KeyError: 'oops'`],
  ['print("x" * 10**6); __import__("sys").exit(3)', 'error', `mine.py:${firstLine} called exit(3)`],
  ['__import__("os")._exit(4)', 'error', `mine.py:${firstLine} ended Python with status 4`],
  ['__import__("ctypes").string_at(0)', 'error', `mine.py:${firstLine} crashed Python (SIGSEGV)`],
  [
    'return fnp.zeros((16, 4))',
    'error',
    'the shape (16, 4), not an array of depth 4 by width 16, so it looks transposed',
  ],
  ['return fnp.log(fnp.zeros((4, 16)))', 'error', 'it predicts -Infinity in layer 1'],
  ['x = bytearray(2**37)', 'error', `mine.py:${firstLine} ran out of memory`],
  [
    'fnp.ones((999, 999)) @ fnp.ones((999, 999))',
    'budget_exhausted',
    `mine.py:${firstLine} went over the budget`,
  ],
])('%s fails its MLP, and says where', async ([body, reason, message]) => {
  const { score } = await run(writeEstimator({ 'mine.py': estimator(body) }), one)
  expect(score.mlps[0]).toMatchObject({
    multiplier: 1,
    failure: { reason, message: expect.stringContaining(message) },
  })
})

test('a file that cannot be loaded stores nothing', async () => {
  const before = await engine.call('listRuns', {})
  await expect(run(writeEstimator({ 'mine.py': '\nimport not_installed\n' }), one)).rejects.toThrow(
    "mine.py:2 raised ModuleNotFoundError: No module named 'not_installed'",
  )
  await expect(run(writeEstimator({ 'mine.py': '\n\ndef (' }), one)).rejects.toThrow(
    'mine.py:3 raised SyntaxError',
  )
  await expect(run(writeEstimator({ 'MINE.PY': '' }), one)).rejects.toThrow('a lower-case .py')
  expect(await engine.call('listRuns', {})).toEqual(before)
})

test('a hang is stopped at its line, with whatever it started', async () => {
  const pid = join(scratchFolder(), 'pid')
  const body = `open(${JSON.stringify(pid)}, "w").write(str(subprocess.Popen(["sleep", "100"]).pid))\ntime.sleep(100)`
  const { files, ...source } = readSource(
    writeEstimator({ 'mine.py': estimator(body, { imports: 'subprocess, time' }) }),
  )
  const hasty = { ...resolveRound(round), wallLimitSeconds: 1 }
  const task = {
    home: engine.home,
    source,
    files: [...files],
    round: hasty,
    mlp: suiteMlps(hasty, '1', 1)[0],
    seed: '1',
  }
  const { reading } = await engine.host.pool.run('python', task)
  expect(reading.failure).toEqual({
    reason: 'time_exhausted',
    message: `mine.py:${firstLine + 1} was still at work after 1 s, and was stopped`,
  })
  const state = () =>
    spawnSync('ps', ['-o', 'stat=', '-p', readFileSync(pid, 'utf8')], { encoding: 'utf8' }).stdout
  await vi.waitFor(() => expect(state().trim()).toMatch(/^(Z.*)?$/))
})

test('time spent waiting fails nothing and is told apart, while work outside the meter is billed', async () => {
  const capped = { suite: { ...one.suite, round: { ...round, round: 'phase2' } } }
  const waits = await run(
    writeEstimator({ 'mine.py': estimator('time.sleep(0.5)', { imports: 'time' }) }),
    capped,
  )
  expect(waits.failedMlps).toBe(0)
  expect(waits.score.mlps[0].python.measuredSeconds).toBeGreaterThan(0.5)
  expect(waits.score.mlps[0].python.estimatedSeconds).toBeLessThan(0.001)

  const busy = 'until = time.process_time() + 0.3\nwhile time.process_time() < until: pass'
  const works = await run(writeEstimator({ 'mine.py': estimator(busy, { imports: 'time' }) }), one)
  expect(works.score.mlps[0].failure.reason).toBe('combined_budget_exhausted')
})

const roomy = { ...round, flopBudget: 1e10 }

test('a corrector is trained on it, which starts from its own means and runs it once an MLP', async () => {
  const path = writeEstimator({ 'mine.py': exported(preset('mean-propagation')) })
  const bare = await engine.call('openPython', { path })
  const ready = readyToTrain(bare, (type) => builtInBlocks.get(type).declaration, [])
  const pipeline = applyOverrides(ready, ['corrector.size=0'], builtInBlocks)
  const suite = { round: roomy, mlps: { ...mlps, seed: '2', count: 24 } }
  const test = { ...mlps, count: 12 }
  const tasks = pythonTasks()
  const { report } = await engine.finish(engine.call('startTrain', { ...conditions, pipeline, suite, test }))
  expect(report.pairing.outcome).toBe('better')
  const alone = await run(path, { suite: { ...suite, mlps: test } })
  const before = await engine.call('getRun', { id: report.beforeRunId })
  expect(before.correctedMse).toBe(alone.correctedMse)
  expect(pythonTasks() - tasks).toBe(24 + 12)
})

test('filler in its earlier layers is named, and not trained on', async () => {
  const body = sampler('2000').replace('(means)', '([0 * row for row in means[:-1]] + means[-1:])')
  const pipeline = await engine.call('openPython', { path: writeEstimator({ 'mine.py': estimator(body) }) })
  const training = engine.call('startTrain', { ...conditions, pipeline, suite: { round: roomy, mlps } })
  await expect(engine.finish(training)).rejects.toThrow('filler')
})
