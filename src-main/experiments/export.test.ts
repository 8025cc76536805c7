import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { preset, testEngine } from '#test/engine'
import { scratchFolder } from '#test/scratch'

const { call, finish, sent } = testEngine()
const suiteIn = (round, count = 1) => ({ round, mlps: { kind: 'seed', seed: '1', count } })
const small = { suite: suiteIn({ width: 16, depth: 4 }), truth: { samples: 1000 }, backend: 'cpu' }
const exported = (request) => finish(call('startExport', { ...small, ...request }))
const trialOf = ({ checklist }) => checklist.find(({ id }) => id === 'trial')

function covarianceThen(expression: string) {
  const { blocks, output, ...rest } = preset('covariance')
  const formula = { id: 'formula', type: 'formula', parameters: { expression }, inputs: { a: output } }
  return { ...rest, blocks: [...blocks, formula], output: 'formula' }
}

test('a design that fails on an MLP leaves by no door', async () => {
  const [pipeline, folder] = [covarianceThen('sqrt(a*a - 0.001)'), join(scratchFolder(), 'sub')]
  const request = { ...small, pipeline }
  expect(trialOf(await exported({ pipeline }))).toMatchObject({ state: 'fail' })
  expect(trialOf(await call('planExport', request))).toMatchObject({ state: 'fail' })
  await expect(exported({ pipeline, folder })).rejects.toThrow(/Trial: .*MLP 1.*predicts NaN in layer/)
  await expect(call('writeExport', { ...request, folder })).rejects.toThrow('predicts NaN')
  await expect(call('packExport', request)).rejects.toThrow('predicts NaN')
  await expect(finish(call('startVerify', request))).rejects.toThrow('predicts NaN')
  expect(existsSync(folder)).toBe(false)
})

test('a stored run stands in for the trial, and so does its one failed MLP', async () => {
  const runOf = (pipeline) =>
    finish(call('startRun', { ...small, suite: suiteIn(small.suite.round, 6), pipeline }))
  const sound = covarianceThen('a * 0.99')
  const { runId } = await runOf(sound)
  const tasks = sent.length
  const elsewhere = { ...small.suite, mlps: { kind: 'list', seeds: ['77'] } }
  expect(trialOf(await exported({ pipeline: sound, suite: elsewhere })).reading).toContain(
    `6 MLPs of run ${runId}`,
  )
  expect(sent).toHaveLength(tasks)

  // Just above the first MLP's largest mean, which a later MLP exceeds.
  const { mlps } = await finish(call('startPredict', { ...small, pipeline: preset('covariance') }))
  const fragile = covarianceThen(`sqrt(${1.001 * Math.max(...mlps[0].means.flat())} - a)`)
  expect(trialOf(await exported({ pipeline: fragile })).state).toBe('pass')
  const failing = await runOf(fragile)
  expect(trialOf(await exported({ pipeline: fragile }))).toMatchObject({
    state: 'fail',
    reading: expect.stringContaining(`of run ${failing.runId}`),
  })
})

test('a plan does not wait for a long trial, and claims none', async () => {
  const plan = await call('planExport', { ...small, suite: suiteIn({}), pipeline: preset('k3') })
  expect(trialOf(plan)).toBeUndefined()
})

test('nothing in an export describes the preset that it was changed from', async () => {
  const folder = scratchFolder()
  const { title } = await exported({ pipeline: preset('champion', 'points.rows=1000'), folder })
  expect(title).toBe('champion with points.rows=1000, for 16×4, phase2 rules')
  const [source, file] = ['estimator.py', 'pipeline.json'].map((name) =>
    readFileSync(join(folder, name), 'utf8'),
  )
  expect(source).toMatch(
    /^"""champion with points.rows=1000, for 16×4[^"]*points: Gaussian points, rows=1000/,
  )
  expect(source + file).not.toMatch(/5,?500/)
  expect((await exported({ pipeline: preset('champion') })).title).toMatch(/^champion, for/)
  expect((await exported({ pipeline: covarianceThen('a * 0.99') })).title).toMatch(
    /^covariance \(edited\), for/,
  )
})

test("an export's pipeline keeps its round, in this format and the last", async () => {
  const folder = scratchFolder()
  const source = join(folder, 'pipeline.json')
  await exported({ pipeline: preset('mean-propagation'), suite: suiteIn({ round: 'warmup' }), folder })
  expect((await call('resolvePipeline', { source })).round).toEqual({ round: 'warmup' })
  writeFileSync(source, JSON.stringify({ ...preset('mean-propagation'), format: 1 }))
  expect((await call('resolvePipeline', { source })).round).toEqual({ round: 'warmup' })
})

test('a stamp follows the round and the pipeline, even where the program stays the same', async () => {
  const stampOf = async (round, pipeline = preset('covariance')) =>
    (await call('planExport', { ...small, suite: suiteIn({ width: 16, depth: 4, ...round }), pipeline }))
      .stamp
  const stamps = [
    await stampOf({}),
    await stampOf({ flopBudget: 1e9 }),
    await stampOf({ round: 'phase1' }),
    await stampOf({}, covarianceThen('a * 0.99')),
  ]
  expect(new Set(stamps).size).toBe(4)
  expect(await stampOf({})).toBe(stamps[0])
})
