import { join } from 'node:path'
import { expect, test } from 'vitest'
import { patience } from '#test/commands'
import { preset, testEngine } from '#test/engine'

const engine = testEngine()
const suite = { round: { width: 64, depth: 4 }, mlps: { kind: 'seed', seed: '9', count: 2 } } as const
const request = { suite, truth: { samples: 50_000 }, backend: 'cpu' } as const

const suitesAt = async (width) =>
  (await engine.call('listTruths', {})).filter((suite) => suite.width === width)
const bake = (width, mlps, rest = {}) =>
  engine.finish(
    engine.call('startBake', { ...request, suite: { round: { width, depth: 3 }, mlps }, ...rest }),
  )

test('the window can estimate a bake, do it, list it and delete it', async () => {
  const stored = async () => (await suitesAt(64)).flatMap(({ entries }) => entries)
  expect(await engine.call('estimateBake', request)).toMatchObject({ mlps: 2, cores: 2 })
  expect(await stored()).toEqual([])

  const { mlps } = await engine.finish(engine.call('startBake', request))
  expect(mlps.map(({ samples }) => samples >= 50_000)).toEqual([true, true])
  const entries = await stored()
  expect(entries.map(({ noiseFloor }) => noiseFloor)).toEqual(mlps.map(({ noiseFloor }) => noiseFloor))

  await engine.call('deleteTruths', { keys: [entries[0].key] })
  expect(await engine.call('estimateBake', request)).toMatchObject({ mlps: 1 })
})

test('each list, seed and dataset has its own row of truth, which gives back its own MLPs', async () => {
  const [training, heldOut] = [
    ['1', '2', '3'],
    ['3', '4'],
  ].map((seeds) => ({ kind: 'list', seeds }))
  const source = join(engine.home, 'rows')
  await bake(6, training, { output: source })
  await bake(6, heldOut)
  await bake(6, { kind: 'dataset', source, count: 2 })
  for (const count of [3, 2]) await bake(6, { kind: 'seed', seed: '007', count })
  await bake(6, { kind: 'seed', seed: '7', count: 1, skip: 3 })
  expect((await suitesAt(6)).map(({ title, mlps, entries }) => [title, mlps, entries.length])).toEqual([
    ['Dataset rows (public)', { kind: 'dataset', source, split: 'public', count: 2 }, 2],
    ['MLP seed 1 and 2 more', training, 3],
    ['MLP seed 3 and 1 more', heldOut, 2],
    ['Seed 7', { kind: 'seed', seed: '7', count: 3 }, 3],
    ['Seed 7, from MLP 4', { kind: 'seed', seed: '7', count: 1, skip: 3 }, 1],
  ])
  // As a store from before suites were recorded.
  engine.host.store.run('DELETE FROM truth_members')
  expect((await suitesAt(6)).map(({ title, mlps }) => [title, mlps])).toEqual([
    ['Of no known suite', null],
    ['Seed 7', { kind: 'seed', seed: '7', count: 4 }],
  ])
  expect(await suitesAt(1024)).toMatchObject([{ title: 'Official mini', mlps: { seeds: { length: 16 } } }])
})

test('a stopped bake keeps its target, and its row leads back to it', async () => {
  const suite = { round: { width: 5, depth: 2 }, mlps: { kind: 'seed', seed: '1', count: 5 } } as const
  const truth = { kind: 'official', samples: 1e11 } as const
  const job = await engine.call('startBake', { suite, truth, backend: 'cpu' })
  await expect.poll(() => suitesAt(5), patience).toHaveLength(1)
  await engine.call('stopJob', job)
  expect(await suitesAt(5)).toMatchObject([{ mlps: suite.mlps, truth }])
  const [unfinished, ...others] = await engine.call('listUnfinishedBakes', {})
  expect([unfinished, others]).toEqual([{ id: expect.any(String), suite, truth, mlpsLeft: 5 }, []])
  await engine.call('forgetBake', unfinished)
  expect(await engine.call('listUnfinishedBakes', {})).toEqual([])
})

test("a run takes the more precise of a dataset's truth and the truth baked for it, and says so", async () => {
  const source = join(engine.home, 'rough')
  const mlps = { kind: 'dataset', source } as const
  const run = async (truth = {}) => {
    const asked = {
      pipeline: preset('covariance'),
      suite: { round: {}, mlps },
      truth,
      backend: 'cpu',
    } as const
    const { score } = await engine.finish(engine.call('startRun', asked))
    return [
      score.noiseFloor,
      score.notices.filter(({ kind }) => kind === 'dataset').map(({ message }) => message),
    ]
  }
  const rough = await bake(7, { kind: 'list', seeds: ['1'] }, { truth: { samples: 1000 }, output: source })
  const own = [expect.closeTo(rough.mlps[0].noiseFloor, 15), []]
  expect(await run()).toEqual(own)
  const precise = await bake(7, mlps, { truth: { noiseFloor: rough.mlps[0].noiseFloor / 10 } })
  expect(await run()).toEqual([
    precise.mlps[0].noiseFloor,
    [expect.stringContaining("more precise than the dataset's")],
  ])
  expect(await run({ kind: 'official' })).toEqual(own)
})

test('damaged truth is dropped, and baked again to the same numbers', async () => {
  const mlps = { kind: 'list', seeds: ['1', '2'] }
  const whole = await bake(9, mlps, { withValues: true })
  const { store } = engine.host
  for (const [seed, damage] of [
    ['1', "'AAAAAAAA'"],
    ['2', "x'ff00fe00'"],
  ])
    store.run(
      `UPDATE truths SET state = substr(state, 1, 200) || ${damage} || substr(state, 209) WHERE key = '9x3/root/${seed}'`,
    )
  expect(await suitesAt(9)).toEqual([])
  expect(await bake(9, mlps, { withValues: true })).toEqual(whole)
})

test.each([
  [{ samples: 3 }, 'the sample count must be'],
  [{ noiseFloor: 0 }, 'the noise floor must be'],
  [{ samples: 100, noiseFloor: 1 }, 'not both'],
  [{ kind: 'official', noiseFloor: 1 }, 'takes a sample count'],
])('the request %j is refused', async (truth, message) => {
  await expect(engine.call('startBake', { suite, truth })).rejects.toThrow(message)
})
