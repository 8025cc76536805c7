import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { arraysOf } from '#shared/pipeline/arrays'
import { parsePipeline } from '#shared/pipeline/file'
import { commands, nudgeBlock, nudgedPipeline, numpyScript, withNudge } from '#test/arrays-page'
import { jsonOf, whetstone } from '#test/commands'
import { testEngine } from '#test/engine'
import { scratchFolder } from '#test/scratch'
import { python, whest } from '#test/tools'
import { npzBytes } from '../files/npz'
import { openStore } from '../store/store'

const { call, finish, home } = testEngine()
const round = { width: 16, depth: 8 }
const conditions = {
  suite: { round, mlps: { kind: 'seed', seed: '1', count: 2 } },
  truth: { samples: 10_000 },
  backend: 'cpu',
}
const nudged = parsePipeline(nudgedPipeline)
const at = (name) => join(home, name)
const outerOf = (scale, shape = [8, 16]) => ({
  shape,
  data: Float64Array.from({ length: shape[0] * shape[1] }, (_, index) => scale * Math.sin(index)),
})

function npz(path, arrays) {
  writeFileSync(path, npzBytes(arrays))
  return path
}
const resolved = async (source, more) => (await call('resolvePipeline', { source, ...more })).pipeline
const loaded = (scale) => resolved(nudged, { arrays: npz(at('given.npz'), { outer: outerOf(scale) }) })
const run = async (pipeline) =>
  call('getRun', { id: (await finish(call('startRun', { ...conditions, pipeline }))).runId })
const valuesOf = async (pipeline) =>
  (await call('readArray', { pipeline, round, block: 'nudge', parameter: 'outer' })).values

beforeAll(() => void withNudge(home))

test.skipIf(!python)('the manual works as written, and its files work in another store', async () => {
  const first = withNudge(scratchFolder())
  execFileSync(python, ['-c', numpyScript], { cwd: first })
  const printed = []
  for (const command of commands.trim().split('\n'))
    printed.push(await jsonOf(whetstone(command.split(' ').slice(1), first)))
  expect(printed[1]).toMatchObject([
    { name: 'nudge.inner', shape: [16], from: 'its start' },
    { name: 'nudge.outer', shape: [8, 16], from: 'loaded from weights.npz', rms: expect.closeTo(1e-4, 9) },
  ])
  const digest =
    'import numpy, hashlib; print(hashlib.sha256(numpy.load("mine.npz")["nudge.outer"].tobytes()).hexdigest())'
  expect(String(execFileSync(python, ['-c', digest], { cwd: first })).trim()).toBe(printed[1][1].sha256)
  expect(await valuesOf(await resolved(join(first, 'mine.json')))).toEqual(new Float32Array(128).fill(-1e-4))
})

test('a missing or altered .npz is named, though the store has the values', async () => {
  const folder = scratchFolder()
  const [path, beside] = [join(folder, 'a.json'), join(folder, 'a.npz')]
  await call('savePipeline', { pipeline: await loaded(0.01), path })
  const whole = readFileSync(beside)
  npz(beside, { 'nudge.outer': outerOf(0.02) })
  await expect(resolved(path)).rejects.toThrow(
    /a\.npz has been altered: it no longer holds nudge\.outer.*--arrays/,
  )
  expect((await valuesOf(await resolved(path, { arrays: beside })))[1]).toBeCloseTo(0.02 * Math.sin(1), 7)
  writeFileSync(beside, whole.subarray(0, 300))
  await expect(resolved(path)).rejects.toThrow(/a\.npz: it is cut short/)
  rmSync(beside)
  await expect(resolved(path)).rejects.toThrow(/a\.npz, which holds the arrays of a\.json/)
  expect(await valuesOf(await resolved(path, { set: ['nudge.outer=start'] }))).toEqual(new Float32Array(128))
  writeFileSync(path, readFileSync(path, 'utf8').replace('a.npz', '../a.npz'))
  await expect(resolved(path)).rejects.toThrow('in the same folder')
})

test('saving replaces its own .npz, and no other', async () => {
  const folder = scratchFolder()
  const path = join(folder, 'a.json')
  const theirs = readFileSync(npz(join(folder, 'a.npz'), { outer: outerOf(0.01) }))
  for (const scale of [0.01, 0.02, 0.03]) await call('savePipeline', { pipeline: await loaded(scale), path })
  expect(readdirSync(folder).sort()).toEqual(['a-2.npz', 'a.json', 'a.npz'])
  expect(readFileSync(join(folder, 'a.npz'))).toEqual(theirs)
  expect(await resolved(path)).toEqual(await loaded(0.03))
})

test('a file of arrays is matched by name, and nothing in it is guessed', async () => {
  const file = npz(at('torch.npz'), {
    '0.weight': outerOf(1),
    '2.weight': outerOf(2, [16, 8]),
    bad: { shape: [1], data: Float64Array.of(1e300) },
  })
  const set = (text) => resolved(nudged, { set: [`nudge.outer=${text}`] })
  await expect(set(file)).rejects.toThrow(/Choose one .* 0\.weight \(8×16\), 2\.weight \(16×8\)/)
  await expect(set(`${file}:bad`)).rejects.toThrow('infinite in float32')
  await expect(set(`${file}:none`)).rejects.toThrow('has no array "none"')
  await expect(set('0.5')).rejects.toThrow('nudge.outer is an array')
  await expect(resolved(nudged, { arrays: file })).rejects.toThrow(
    /"0\.weight", which names none .* nudge\.inner, nudge\.outer/,
  )
  const { problems } = await call('check', { pipeline: await set(`${file}:2.weight`), round })
  expect(problems).toEqual([
    { block: 'nudge', parameter: 'outer', message: expect.stringContaining('transposed') },
  ])
  expect((await valuesOf(await set(`${file}:0.weight`)))[1]).toBeCloseTo(Math.sin(1), 6)
})

test('the record of training MLPs follows an array into another pipeline', async () => {
  const record = { parameters: ['nudge.outer'], ...round, seeds: ['5'] }
  const array = await call('keepArray', {
    shape: [8, 16],
    values: new Float32Array(128).fill(0.25),
    from: 'trained on one MLP',
  })
  const trained = { ...(await resolved(nudged, { set: { 'nudge.outer': array } })), fittedOn: [record] }
  const { arrays } = await call('savePipeline', { pipeline: trained, path: at('trained.json') })
  expect(await resolved(nudged, { arrays })).toEqual(trained)
})

test('a run keeps its arrays, and tells them from others', async () => {
  const [first, second] = [await run(await loaded(0.01)), await run(await loaded(0.05))]
  rmSync(at('given.npz'))
  expect(second.officialScore).not.toBe(first.officialScore)
  const { settings } = await call('compare', { runIds: [first.id, second.id] })
  expect(settings.filter(({ differs }) => differs)).toMatchObject([
    { label: 'nudge.outer', values: [expect.stringMatching(/^8×16 array/), expect.anything()] },
  ])

  const again = await jsonOf(
    whetstone(
      [
        'run',
        `run:${first.id}`,
        '--seed',
        '1',
        '--n-mlps',
        '2',
        '--n-samples',
        '1e4',
        '--backend',
        'reference',
      ],
      home,
    ),
  )
  expect(again.results.adjusted_final_layer_score / first.officialScore).toBeCloseTo(1, 3)
})

test('a damaged copy in the store is refused, and mended by its file', async () => {
  const array = await call('keepArray', { shape: [8, 16], values: new Float32Array(128).fill(0.125) })
  const store = openStore(home)
  onTestFinished(() => store.close())
  store.run('UPDATE files SET data = zeroblob(512) WHERE hash = :hash', { hash: array.sha256 })
  const pipeline = await resolved(nudged, { set: { 'nudge.outer': array } })
  await expect(run(pipeline)).rejects.toThrow(/Block "nudge": .* is damaged/)
  await resolved(nudged, {
    arrays: npz(at('given.npz'), { outer: { shape: [8, 16], data: new Float32Array(128).fill(0.125) } }),
  })
  expect((await valuesOf(pipeline))[0]).toBe(0.125)
})

test.skipIf(!whest)('an export ships its arrays, agrees with our run, and opens again', async () => {
  vi.stubEnv('WHETSTONE_PYTHON', python)
  const [pipeline, folder] = [await loaded(0.01), scratchFolder()]
  const { verification, archive } = await finish(
    call('startExport', { ...conditions, pipeline, folder, verify: true }),
  )
  expect(archive.map(({ name }) => name).sort()).toEqual(['estimator.py', 'manifest.json', 'tables.npz'])
  expect(verification.passed).toBe(true)
  for (const { flops, mse, whest: theirs } of verification.mlps)
    expect([theirs.flops, theirs.mse / mse]).toEqual([flops, expect.closeTo(1, 4)])
  execFileSync(whest, ['validate', '--estimator', join(folder, 'estimator.py')], { stdio: 'pipe' })
  const moved = scratchFolder()
  cpSync(folder, moved, { recursive: true })
  expect(arraysOf(await resolved(join(moved, 'pipeline.json')))).toEqual(arraysOf(pipeline))
  rmSync(join(moved, 'pipeline.npz'))
  await expect(resolved(join(moved, 'pipeline.json'))).rejects.toThrow('pipeline.npz')
})

test("a mistake in an own block's array names its file and line", async () => {
  const problemWith = async (from, to) => {
    writeFileSync(at('blocks/nudge.block.ts'), nudgeBlock.replace(from, to))
    return (await call('check', { pipeline: nudged, round })).problems[0].message
  }
  onTestFinished(() => void withNudge(home))
  expect(await problemWith('=> [hidden]', '=> [hiden]')).toMatch(/nudge\.block\.ts:10: hiden is not defined/)
  expect(await problemWith('=> [hidden]', '=> [hidden / 3]')).toMatch(
    /shape of inner must be .* whole numbers/,
  )
  expect(await problemWith('=> normal()', '=> normal')).toMatch(/start of inner is NaN at \[0\]/)
  expect(await problemWith('outer: arrayParameter({ shape', 'outer: arrayParameter({ size')).toMatch(
    /ts:11: .*outer\.shape is missing\. Is "size" misspelt/,
  )
})
