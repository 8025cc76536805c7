import { describe, expect, test } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { preset, testEngine } from '#test/engine'
import { report } from '#test/reports'

const { call, finish } = testEngine()
const other = testEngine()
const choice = { round: 'phase1', width: 32, depth: 2, flopBudget: 1e9 } as const
const round = resolveRound(choice)
const conditions = (seed, count, more = {}) => ({
  suite: { round: choice, mlps: { kind: 'seed', seed, count } },
  ...{ truth: { samples: 200_000, method: 'float32' }, backend: 'cpu', ...more },
})
const run = async (pipeline, seed, count, more = {}) =>
  (await finish(call('startRun', { pipeline, ...conditions(seed, count, more) }))).runId
const imported = async (seed, options) => {
  const text = JSON.stringify(
    report({ round, config: { seed }, flops: 1e6, residual: 0, calls: 1, ...options }),
  )
  return (await call('importReport', { fileName: 'mine.json', text })).id
}
const compare = (runIds, time?) => call('compare', { runIds, time })
const officialMses = async (id) => (await call('getRun', { id })).score.mlps.map(({ drawMse }) => drawMse[0])
const sampling = (rows) => preset('monte-carlo', `points.rows=${rows}`)

describe('unmetered time', () => {
  const mses = [1e-6, 3e-6, 2e-6, 5e-6]

  test('two measured runs are compared as measured, in the cards, the verdict and the kill tests', async () => {
    const quick = await imported('1', { mses, flops: 2e8, residual: 1e-4, calls: 100 })
    const slow = await imported('1', { mses, flops: 2e8, residual: 2e-4, calls: 10 })
    const { basis, runs, pairings, killTests, settings } = await compare([quick, slow])
    expect(basis).toMatchObject({ time: 'measured', noise: 'kept' })
    expect(pairings[0]).toMatchObject({ outcome: 'worse', ratio: expect.closeTo(22 / 21, 9) })
    expect(runs[1].correctedScore / runs[0].correctedScore).toBeCloseTo(22 / 21, 9)
    const rivals = killTests.filter(({ criterion }) => criterion === 'rival')
    expect(rivals.map(({ state }) => state)).toEqual(['survives', 'untested'])
    expect(rivals[1].message).toContain('noise is unknown')
    expect(settings).toContainEqual({ label: 'noise floor', values: ['unknown', 'unknown'], differs: false })
    expect(settings.find(({ label }) => label === 'estimator').differs).toBe(true)

    const asked = await compare([quick, slow], 'estimated')
    expect(asked.pairings[0]).toMatchObject({ outcome: 'better', ratio: expect.closeTo(211 / 310, 9) })
    expect(asked.runs[1].correctedScore / asked.runs[0].correctedScore).toBeCloseTo(211 / 310, 9)
    await expect(compare([quick, await imported('1', { calls: 0 })], 'estimated')).rejects.toThrow(
      'does not count its calls',
    )
  })

  test('a measured run does not beat a pipeline on its faster machine alone', async () => {
    const id = await run(sampling(30_000), '2', 4)
    const { flops, calls } = (await call('getRun', { id })).bill
    const { basis, pairings } = await compare([
      id,
      await imported('2', { mses: await officialMses(id), flops, calls }),
    ])
    expect(basis.time).toBe('mixed')
    expect(pairings[0]).toMatchObject({
      outcome: 'disputed',
      verdict: expect.stringMatching(/estimated too.* the same/),
    })
  })
})

describe('an unknown noise floor', () => {
  const official = { truth: { kind: 'official', samples: 2000 } }

  test('is not 0, gives no interval, and makes the other side keep its noise, so nothing beats itself', async () => {
    const own = await run(preset('covariance'), '3', 3, official)
    // With no count of samples, the floor is unknown even though a truth is at hand.
    const twin = await imported('3', { mses: (await officialMses(own)).map((mse) => mse * (1 + 3e-4)) })
    expect(await call('getRun', { id: twin })).toMatchObject({ noiseFloor: null, interval: null })
    const { runs, pairings } = await compare([own, twin])
    expect(pairings[0].outcome).toBe('same')
    expect(runs.map(({ noiseFloor, interval }) => [noiseFloor, interval])).toEqual([
      [null, null],
      [null, null],
    ])
    expect(runs[0].correctedScore).toBe(runs[0].officialScore)
  })

  test('does not lose to the same estimator on a better truth, but a far worse one still loses', async () => {
    // Imported before any truth of these MLPs is at hand, from a run in a home of its own.
    const elsewhere = await other.finish(
      other.call('startRun', {
        pipeline: preset('covariance'),
        ...conditions('4', 12, { truth: { kind: 'official', samples: 20 } }),
      }),
    )
    const mses = elsewhere.score.mlps.map(({ drawMse }) => drawMse[0])
    const [noisy, bad, unknown] = [
      await imported('4', { mses, samples: 20 }),
      await imported('4', { mses: mses.map((mse) => 100 * mse), samples: 20 }),
      await imported('4', { mses }),
    ]
    const own = await run(preset('covariance'), '4', 12)
    const outcomes = [noisy, bad, unknown].map(async (id) => (await compare([own, id])).pairings[0].outcome)
    expect(await Promise.all(outcomes)).toEqual(['disputed', 'worse', 'disputed'])
  })

  test('two estimates of one floor do not part a run from its twin', async () => {
    await run(preset('covariance'), '5', 3)
    const elsewhere = await other.finish(
      other.call('startRun', { pipeline: preset('covariance'), ...conditions('5', 3, official) }),
    )
    const twin = await imported('5', {
      mses: elsewhere.score.mlps.map(({ drawMse }) => drawMse[0]),
      samples: 2000,
    })
    const { basis, runs, pairings } = await compare([await run(preset('covariance'), '5', 3, official), twin])
    expect([basis.noise, pairings[0].outcome]).toEqual(['removed', 'same'])
    expect(runs[1].correctedScore / runs[0].correctedScore).toBeCloseTo(1, 4)
  })
})

describe('runs on different MLPs', () => {
  test('are all judged on those that they share, and the headline names the best there', async () => {
    const ids = [
      await run(sampling(4), '6', 8),
      await run(sampling(100), '6', 8),
      await run(sampling(8000), '6', 3),
    ]
    const { basis, runs, leaderId, pairings } = await compare(ids)
    expect([basis.keys.length, leaderId]).toEqual([3, ids[2]])
    expect(runs.map(({ mlpCount }) => mlpCount)).toEqual([3, 3, 3])
    expect(pairings.map(({ ratio }) => ratio)).toEqual(
      [1, 2].map((at) => expect.closeTo(runs[at].correctedScore / runs[0].correctedScore, 12)),
    )
  })

  test('stand level with their twins on a ladder or a frontier, which leaves out those that share none', async () => {
    const parentId = await run(sampling(100), '6', 8)
    const [twin, stranger] = [
      await run(sampling(100), '6', 3, { parentId }),
      await run(sampling(100), '7', 3, { parentId }),
    ]
    const { runs, others } = await call('standings', {
      runIds: [parentId, twin, stranger],
      otherIds: [parentId, stranger],
    })
    expect(runs.map(({ id, toParent }) => [id, toParent?.outcome])).toEqual([
      [parentId, undefined],
      [twin, 'same'],
    ])
    expect([...runs, ...others].map(({ correctedScore }) => correctedScore)).toEqual(
      Array(3).fill(runs[1].correctedScore),
    )
  })
})

test('Inspect calls a scaled sampler biased, a plain one not, and with one draw claims nothing', async () => {
  const inspect = async (pipeline, repeats) => {
    const runId = await run(pipeline, '6', 3, { repeats })
    const { draws, scales } = await call('neuronErrors', { subject: { runId }, mlp: 0 })
    const last = (await call('getRun', { id: runId })).score.layers.split?.at(-1)
    return { draws, scale: scales.at(-1)?.scale, isBiased: last && last.biasSquared > last.luck }
  }
  const plain = sampling(400)
  const readout = {
    id: 'readout',
    type: 'readout-scale',
    parameters: { scale: 0.8 },
    inputs: { estimate: plain.output },
  }
  const scaled = { ...plain, blocks: [...plain.blocks, readout], output: 'readout' }
  expect(await inspect(plain, 4)).toEqual({ draws: 4, scale: undefined, isBiased: false })
  expect(await inspect(scaled, 4)).toEqual({ draws: 4, scale: expect.closeTo(1.25, 1), isBiased: true })
  expect(await inspect(scaled, 1)).toEqual({ draws: 1 })
})

describe("a sweep's best", () => {
  const pipeline = preset('readout-scale', 'readout.scale=0.5')
  const axes = [{ block: 'readout', parameter: 'scale', values: [0.5, 1] }]

  test('wins nothing on the MLPs that chose it, and is judged on fresh ones by a rerun or until decided', async () => {
    const before = await run(pipeline, '42', 4)
    const { bestRunId } = await finish(call('startSweep', { ...conditions('42', 4), pipeline, axes }))
    const best = await call('getRun', { id: bestRunId })
    const { pairings, killTests } = await compare([before, bestRunId])
    expect([best.fitted, pairings[0].outcome]).toEqual([true, 'fitted'])
    expect(killTests.map(({ state }) => state)).not.toContain('killed')

    const fresh = await compare(
      (await finish(call('startFreshRuns', { contenders: [before, bestRunId] }))).runIds,
    )
    expect(fresh.pairings[0].outcome).toBe('better')
    expect(fresh.runs[1]).toMatchObject({
      fitted: false,
      parentId: bestRunId,
      suiteLabel: 'seed 42 from MLP 5',
    })

    const { pairing } = await finish(
      call('startDecide', { ...conditions('42', 4), baseline: pipeline, challenger: best.request.pipeline }),
    )
    expect([pairing.outcome, pairing.mlps[0].name]).toEqual(['better', 'MLP 5'])
  })

  test('does not exist where every point fails', async () => {
    const overBudget = [{ block: 'points', parameter: 'rows', values: [1, 300_000, 400_000] }]
    const sweep = await finish(
      call('startSweep', { ...conditions('42', 3), pipeline: sampling(10), axes: overBudget }),
    )
    expect(sweep).toMatchObject({ best: null, bestRunId: null, points: { length: 3 } })
  })
})
