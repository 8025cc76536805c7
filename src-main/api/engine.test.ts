import { describe, expect, test } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { compile } from '#shared/pipeline/compile'
import { preset, testEngine } from '#test/engine'
import { evaluate } from '../backends/index'
import { deleteRuns } from '../store/runs'
import { openStore } from '../store/store'
import { unpacked } from '../runtime/tasks/packed'

const engine = testEngine()
const uncached = testEngine()
const round = { width: 48, depth: 6 }
const conditions = {
  suite: { round, mlps: { kind: 'seed', seed: '1', count: 3 } },
  truth: { samples: 50_000, method: 'float32' },
  backend: 'cpu',
} as const
const champion = preset('champion')
const run = (more: object = {}) =>
  engine.finish(engine.call('startRun', { ...conditions, pipeline: champion, ...more }))

/** The blocks that workers are asked to run during `work`. */
async function blocksRunBy(work: () => Promise<unknown>): Promise<string[]> {
  const before = engine.sent.length
  await work()
  const nodes = engine.sent
    .slice(before)
    .flatMap(({ input }) => (input?.program ? unpacked(input.program).nodes : []))
  return [...new Set(nodes.filter(({ inputs }) => inputs.length > 0).map(({ block }) => block))].sort()
}

describe('the editor', () => {
  test('every message is validated', async () => {
    await expect(engine.call('constructor', {})).rejects.toThrow(/Unknown method/)
    await expect(engine.call('getRun', { id: '1; DROP TABLE runs' })).rejects.toThrow(
      'Bad request to getRun: id must be a number, not "1; DROP TABLE runs".',
    )
  })

  test('a problem is pinned on its block, and moving a block keeps the fingerprint', async () => {
    const broken = await engine.call('check', { pipeline: preset('champion', 'points.rows=1'), round })
    expect(broken).toMatchObject({ bill: null, problems: [{ block: 'points', parameter: 'rows' }] })
    const moved = {
      ...champion,
      blocks: champion.blocks.map((block) => ({ ...block, position: { x: 1, y: 2 } })),
    }
    const edited = preset('champion', 'readout.scale=0.99')
    const [a, b, c] = await Promise.all(
      [champion, moved, edited].map((pipeline) => engine.call('check', { pipeline, round })),
    )
    expect([a.fingerprint === b.fingerprint, a.fingerprint === c.fingerprint, a.random]).toEqual([
      true,
      false,
      true,
    ])
  })

  test.each([0.1, 1])('fit to budget finds the largest count within %d', async (utilization) => {
    const asked = {
      pipeline: champion,
      round: { round: 'phase1' },
      block: 'points',
      parameter: 'rows',
    } as const
    const { value, bill } = await engine.call('fitToBudget', { ...asked, utilization })
    const next = await engine.call('check', {
      ...asked,
      pipeline: preset('champion', `points.rows=${value + 1}`),
    })
    expect(bill.effectiveCompute + bill.castAllowance).toBeLessThanOrEqual(utilization * 272e9)
    expect(next.bill!.effectiveCompute + bill.castAllowance).toBeGreaterThan(utilization * 272e9)
    await expect(engine.call('fitToBudget', { ...asked, utilization: 0.001 })).rejects.toThrow(
      /the smallest costs/,
    )
  })

  test('drafts and settings are kept', async () => {
    await engine.call('saveDraft', { id: 'a', pipeline: champion })
    await engine.call('setSetting', { key: 'panes', value: { left: [1, 2] } })
    expect(await engine.call('listDrafts', {})).toMatchObject([{ id: 'a', pipeline: champion, path: null }])
    expect(await engine.call('getSettings', {})).toEqual({ panes: { left: [1, 2] } })
  })
})

describe('runs', () => {
  test('with no truth yet, an edit asks for a run', async () =>
    expect(await engine.call('rescore', { ...conditions, pipeline: champion })).toEqual({
      state: 'needs-run',
    }))

  test('a run is stored as scored, and a second one computes nothing', async () => {
    const { runId, score } = await run({ hypothesis: '<b>=1+1</b>' })
    const stored = await engine.call('getRun', { id: runId! })
    expect(stored).toMatchObject({
      score,
      backend: 'cpu',
      hypothesis: '<b>=1+1</b>',
      request: { pipeline: champion },
    })
    expect(await blocksRunBy(async () => expect((await run()).score.mlps).toEqual(score.mlps))).toEqual([])
    expect((await run()).score.notices.map(({ kind }) => kind)).toContain('truth-reused')
  })

  test('an edit after the costly blocks needs no worker, and gives what a whole run would', async () => {
    const pipeline = preset('champion', 'readout.scale=0.9')
    const rescored = async () =>
      expect((await engine.call('rescore', { ...conditions, pipeline })).state).toBe('scored')
    expect(await blocksRunBy(rescored)).toEqual([])
    const { truth, errors } = await engine.call('neuronErrors', {
      subject: { request: { ...conditions, pipeline } },
      mlp: 1,
    })
    const mlp = suiteMlps(round, '1', 2)[1]
    const whole = await evaluate(compile(pipeline, resolveRound(round)), {
      weights: generateWeights(mlp),
      seed: mlp.seed,
    })
    truth.flat().forEach((mean, at) => expect(mean + errors.flat()[at]!).toBeCloseTo(whole[at], 4))
  })

  test('an edit of the points reruns only the blocks after it', async () =>
    expect(await blocksRunBy(() => run({ pipeline: preset('champion', 'points.rows=5000') }))).toEqual([
      'blend',
      'forward',
      'points',
    ]))

  test('a score from cached parts equals that of a whole run, to the last bit', async () => {
    const pipeline = preset('champion', 'blend.squaredBias=1e-4')
    const { score } = await run({ pipeline })
    const whole = await uncached.finish(uncached.call('startRun', { ...conditions, pipeline }))
    expect(whole.score.mlps).toEqual(score.mlps)
  })

  test('of a burst of edits, the last is scored', async () => {
    const edits = [0.97, 0.98, 0.99].map((scale) => preset('champion', `readout.scale=${scale}`))
    const results = await Promise.all(
      edits.map((pipeline) => engine.call('rescore', { ...conditions, pipeline })),
    )
    expect(results.map(({ state }) => state)).toEqual(['superseded', 'superseded', 'scored'])
  })

  test('repeats redraw the samples alone, and the first is the official draw', async () => {
    let draws!: number[]
    const blocks = await blocksRunBy(async () => (draws = (await run({ repeats: 4 })).score.mlps[0].drawMse))
    expect(blocks).toEqual(['blend', 'forward', 'points'])
    expect(new Set(draws).size).toBe(4)
    expect((await run()).score.mlps[0].drawMse).toEqual([draws[0]])
    expect((await run({ firstDraw: 2 })).score.mlps[0].drawMse).toEqual([draws[2]])
  })

  test("a block's own error is that of the pipeline that ends there", async () => {
    const { runId } = await run()
    const own = await engine.call('blockErrors', { subject: { runId: runId! }, block: 'covariance' })
    const { score } = await run({ pipeline: preset('covariance') })
    expect(own.layerMse[2][5]).toBe(score.mlps[2].layerMse[5] - score.mlps[2].layerFloor[5])
  })

  test('over budget, nothing is run and zeros are scored', async () => {
    const suite = { ...conditions.suite, round: { ...round, flopBudget: 1000 } }
    const { score } = await run({ suite, pipeline: preset('champion', 'points.rows=1000000') })
    const zeros = (await run({ pipeline: preset('readout-scale', 'readout.scale=0') })).score
    expect(score).toMatchObject({ failedMlps: 3, multiplier: 1, officialScore: zeros.officialMse })
    expect(score.mlps[0].failure!.reason).toBe('budget_exhausted')
  })

  test('Stop ends one job, a killed worker fails one, and both leave the queue running', async () => {
    const long = { ...conditions, pipeline: preset('champion', 'points.rows=20000'), repeats: 1000 }
    const before = (await engine.call('listRuns', {})).length
    const [stopped, killed] = [await engine.call('startRun', long), await engine.call('startRun', long)]
    const last = run()
    const isComputing = ({ progress }: { progress: { label: string } }) => progress.label.startsWith('MLP')
    await engine.until(stopped, isComputing)
    await engine.call('stopJob', { id: stopped.id })
    await engine.until(killed, isComputing)
    engine.sent.at(-1)!.worker.kill()
    expect(await engine.until(stopped)).toMatchObject({ state: 'stopped' })
    expect(await engine.until(killed)).toMatchObject({
      state: 'failed',
      error: expect.stringContaining('ended unexpectedly'),
    })
    await last
    expect((await engine.call('listRuns', {})).length).toBe(before + 1)
    const retried = await engine.call('retryJob', { id: killed.id })
    expect((await engine.until(retried, isComputing)).state).toBe('running')
    await engine.call('stopJob', { id: retried.id })
  })
})

describe('the notebook', () => {
  test('the ladder is a lineage, which survives a deletion and refuses a cycle', async () => {
    const { runIds } = await engine.finish(engine.call('startLadder', conditions))
    const runs = new Map(
      (await engine.call('listRuns', {}))
        .filter(({ id }) => runIds.includes(id))
        .map((one) => [one.name, one]),
    )
    const [root, middle, leaf] = ['mean-propagation', 'covariance', 'exact-pairs'].map((name) =>
      runs.get(name)!,
    )
    expect([runs.size, leaf.parentId, middle.parentId, middle.mark]).toEqual([14, middle.id, root.id, 'kept'])
    await expect(engine.call('annotateRun', { id: root.id, parentId: leaf.id })).rejects.toThrow(
      /descend from itself/,
    )
    await engine.call('deleteRuns', { ids: [middle.id] })
    expect(await engine.call('annotateRun', { id: leaf.id, mark: null })).toMatchObject({
      parentId: root.id,
      mark: null,
      hypothesis: leaf.hypothesis,
    })
  })

  test('a comparison shows what differs, and refuses runs that cannot be paired', async () => {
    const ids = [await run(), await run({ pipeline: preset('champion', 'blend.squaredBias=1e-9') })].map(
      ({ runId }) => runId!,
    )
    const { settings, pairings } = await engine.call('compare', { runIds: ids })
    expect(settings.filter(({ differs }) => differs)).toEqual([
      { label: 'blend.squaredBias', values: ['4e-5', '1e-9'], differs: true },
    ])
    expect(pairings[0].ratio).toBeGreaterThan(2)
    const scaled = [preset('covariance'), preset('readout-scale')].map((pipeline) => run({ pipeline }))
    const added = await engine.call('compare', {
      runIds: (await Promise.all(scaled)).map(({ runId }) => runId!),
    })
    expect(added.settings.flatMap(({ label, differs }) => (differs ? label : []))).toEqual([
      'output',
      'readout',
      'readout ← estimate',
    ])
    const otherRound = await run({ suite: { ...conditions.suite, round: { ...round, flopBudget: 1e10 } } })
    const otherMlps = await run({ suite: { round, mlps: { kind: 'seed', seed: '2', count: 1 } } })
    await expect(engine.call('compare', { runIds: [ids[0], otherRound.runId!] })).rejects.toThrow(
      /cannot be ranked together/,
    )
    await expect(engine.call('compare', { runIds: [ids[0], otherMlps.runId!] })).rejects.toThrow(
      /share no MLP/,
    )
    const ratios = await engine.call('ratiosToBaseline', {
      baselineId: ids[0],
      runIds: [ids[1], otherRound.runId!, 9999],
    })
    expect(ratios.map((pairing) => pairing?.ratio)).toEqual([pairings[0].ratio, undefined, undefined])
  })

  test("another process's change is announced", async () => {
    const [{ id }] = await engine.call('listRuns', {})
    const announced = new Promise((resolve) =>
      engine.subscribe(({ type }) => type === 'runs' && resolve(type)),
    )
    deleteRuns(openStore(engine.home), [id])
    await announced
    await expect(engine.call('getRun', { id })).rejects.toThrow(`There is no run ${id}.`)
  })
})
