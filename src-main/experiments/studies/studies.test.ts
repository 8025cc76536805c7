import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { rounds } from '#shared/contest/rounds'
import { changeText, withChange } from '#shared/pipeline/changes'
import { parsePipeline } from '#shared/pipeline/file'
import { nudgeBlock, nudgedPipeline, withNudge } from '#test/arrays-page'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { withStep } from '#test/steps'
import { exponentCoverage, familyErrorRate, poolScores, withEveryChange } from '#test/studies'
import { unpacked } from '../../runtime/tasks/packed'

const { call, finish, sent, home, host } = testEngine()
const on = (round, count = 6) => ({
  suite: { round, mlps: { kind: 'seed', seed: '42', count } },
  truth: { samples: 100_000, method: 'float32' },
  backend: 'cpu',
})
const conditions = on({ width: 64, depth: 4 })
const asOptions = '--width 64 --depth 4 --seed 42 --n-mlps 6 --n-samples 1e5 --backend cpu'.split(' ')
const ablated = (pipeline, more) => finish(call('startAblate', { ...conditions, pipeline, ...more }))
const run = async (pipeline, under = conditions) =>
  (await finish(call('startRun', { ...under, pipeline }))).score
const byName = ({ changes }) => Object.fromEntries(changes.map((each) => [changeText(each.change), each]))

describe('ablate', () => {
  test('each change has the ratio that two runs give, in order, and shared blocks run once', async () => {
    const pipeline = preset('champion', 'points.rows=2000')
    const ablation = await ablated(pipeline)
    const tasksWith = (block) =>
      sent.filter(
        ({ name, input }) =>
          name === 'predict' &&
          unpacked(input.program).nodes.some((node) => node.block === block && node.op === 'matmul'),
      ).length
    expect([tasksWith('covariance'), tasksWith('forward')]).toEqual([6, 2 * 6])
    expect(Object.keys(byName(ablation)).sort()).toEqual([
      'bypass blend',
      'bypass readout',
      'points.antithetic=false',
    ])
    expect(ablation.impossible.map(({ change }) => change.block)).toEqual([
      'network',
      'covariance',
      'points',
      'forward',
    ])
    const whole = await run(pipeline)
    for (const { change, ratio, interval, score } of ablation.changes) {
      const alone = await run(withChange(pipeline, change))
      expect(ratio).toBeCloseTo(alone.correctedScore / whole.correctedScore, 9)
      expect(score.utilization).toBe(alone.utilization)
      expect(interval[0] < ratio && ratio < interval[1]).toBe(true)
    }
    const ratios = ablation.changes.map(({ ratio }) => ratio)
    expect(ratios).toEqual(ratios.toSorted((a, b) => a - b))
    expect(await call('listAblations', {})).toEqual([ablation])
    expect(await call('listSweeps', {})).toEqual([])

    const [narrow] = (await ablated(pipeline, { only: ['readout'] })).changes
    expect(narrow.interval[1]).toBeLessThan(byName(ablation)['bypass readout'].interval[1])
    await expect(ablated(pipeline, { only: ['redout'] })).rejects.toThrow(/no block "redout".*readout/)
  })

  test('finds a planted fault, an idle block, and a bypassed one that would do harm', async () => {
    const steps = ['value', 'value * 1.2', 'value * 0.7'].reduce(
      (pipeline, expression) => withStep(pipeline, 'covariance', { expression }),
      preset('covariance'),
    )
    writeFileSync(
      join(home, 'planted.json'),
      JSON.stringify(withChange(steps, { block: 'step4', value: true })),
    )
    const { changes } = await jsonOf(whetstone(['ablate', 'planted.json', ...asOptions], home))
    expect(changes[0]).toMatchObject({
      change: 'bypass step3',
      outcome: 'better',
      compute_utilization: expect.any(Number),
    })
    expect(changes[0].interval[1]).toBeLessThan(0.1)
    expect(changes.find(({ change }) => change === 'bypass step2')).toMatchObject({
      ratio: 1,
      outcome: 'same',
    })
    expect(changes.map(({ change }) => change)).toContain('restore step4')
  })

  test('a change that breaks the budget says so, and comes last', async () => {
    const pipeline = withChange(preset('champion'), { block: 'blend', value: true })
    const { changes } = await ablated(pipeline, on({ width: 64, depth: 4, flopBudget: 3e7 }))
    expect(changes.at(-1)).toMatchObject({
      change: { block: 'blend', value: false },
      interval: null,
      failure: expect.stringContaining('budget'),
    })
  })

  test('holds the family-wise error, far below that of intervals of 95% each', async () => {
    const pipeline = ['value * 1.002', 'value + 0.001', 'value * 0.998'].reduce(
      (each, expression) => withStep(each, 'covariance', { expression }),
      preset('champion', 'points.rows=200'),
    )
    const scores = await poolScores(host, withEveryChange(pipeline), {
      width: 32,
      depth: 4,
      seed: '5',
      count: 120,
      samples: 50_000,
    })
    expect(scores.length).toBeGreaterThan(6)
    const rate = familyErrorRate(scores, 8, 500)
    expect(rate).toBeLessThan(0.05)
    expect(familyErrorRate(scores, 8, 500, 1)).toBeGreaterThan(3 * rate)
  })
})

describe('a sweep', () => {
  const axes = [{ block: 'readout', parameter: 'scale', values: [0.8, 0.9, 0.99, 3] }]

  test('pairs each point with the pipeline as it stands, unless that is invalid', async () => {
    const sweep = (scale) =>
      finish(
        call('startSweep', {
          ...conditions,
          pipeline: preset('readout-scale', `readout.scale=${scale}`),
          axes,
        }),
      )
    const { baseline, points } = await sweep(0.9)
    expect(points.map(({ pairing }) => pairing?.outcome)).toEqual(['worse', 'same', 'better', undefined])
    expect(points[2].pairing.ratio).toBeCloseTo(points[2].score.correctedScore / baseline.correctedScore, 9)
    const unpaired = await sweep(5)
    expect([unpaired.baseline, unpaired.points[0].pairing, unpaired.best]).toEqual([undefined, undefined, 2])
  })

  test("keeps its own block's source, though it stores no run", async () => {
    const nudged = parsePipeline(nudgedPipeline)
    withNudge(home)
    const fingerprintOf = async (pipeline) => (await call('check', { pipeline, round: {} })).fingerprint
    const before = await fingerprintOf(nudged)
    const overBudget = on({ width: 64, depth: 4, flopBudget: 1000 })
    const sweep = await finish(
      call('startSweep', {
        ...overBudget,
        pipeline: nudged,
        axes: [{ block: 'nudge', parameter: 'hidden', values: [2] }],
      }),
    )
    expect([sweep.bestRunId, sweep.request.pipeline.code]).toEqual([null, undefined])
    writeFileSync(join(home, 'blocks/nudge.block.ts'), nudgeBlock.replace('mean + phi', 'mean - phi'))
    const [{ request }] = await call('listSweeps', {})
    expect(await fingerprintOf(request.pipeline)).toBe(before)
    expect(await fingerprintOf(nudged)).not.toBe(before)
  })
})

describe('a scaling study', () => {
  const sampling = preset('monte-carlo', 'points.rows=1000', 'points.antithetic=false')
  const scaled = (request) =>
    finish(call('startScale', { ...on({ round: 'warmup', depth: 4 }), pipeline: sampling, ...request }))

  test("scales the budget as the contest does, and finds plain sampling's own law", async () => {
    const { points, curves } = await scaled({ width: [64, 16, 32], repeats: 30 })
    expect(points.map(({ flopBudget }) => flopBudget)).toEqual(
      [16, 32, 64].map((width) => (rounds.warmup.flopBudget / 2) * (width / 256) ** 2),
    )
    for (const { score, samplingMse } of points) {
      expect(score.utilization / points[2].score.utilization).toBeCloseTo(1, 0)
      expect(score.correctedMse / samplingMse).toBeCloseTo(1, 0)
    }
    const [{ over, laws }] = curves
    expect([over, Math.round(laws.flops.exponent)]).toEqual(['width', 2])
    expect(
      laws.mse.interval[0] < laws.sampling.exponent && laws.sampling.exponent < laws.mse.interval[1],
    ).toBe(true)
  })

  test('gives a curve for each setting, leaves out what fails, and is stored', async () => {
    const over = ['--over', 'depth=2,4', '--over', 'points.rows=500,2e6']
    const {
      points,
      scaling,
      sweep_id: id,
    } = await jsonOf(whetstone(['sweep', 'monte-carlo', ...asOptions, ...over], home))
    expect(points[2].parameters).toEqual({ depth: 4, 'points.rows': 500 })
    expect(scaling).toMatchObject([
      {
        over: 'depth',
        at: 'points.rows=500',
        points: [0, 2],
        exponent: expect.closeTo(Math.log2(points[2].corrected_mse / points[0].corrected_mse), 9),
      },
      { left_out: [1, 3], exponent: null },
    ])
    expect((await call('listScalings', {}))[0].id).toBe(id)
  })

  test('refuses at once what has no shape to vary, or too large a one', async () => {
    const suite = { round: {}, mlps: { kind: 'weights', files: [{ path: 'a.npz' }] } }
    await expect(scaled({ width: [16, 32], suite })).rejects.toThrow('has one shape')
    await expect(scaled({ width: [16, 5000] })).rejects.toThrow('width must be')
    await expect(scaled({})).rejects.toThrow('some widths')
  })

  test("its exponent's interval covers", async () => {
    const pools = []
    for (const width of [16, 32]) {
      const [score] = await poolScores(host, [preset('covariance')], {
        width,
        depth: 4,
        seed: '5',
        count: 120,
        samples: 50_000,
      })
      pools.push({ size: width, score })
    }
    expect(exponentCoverage(pools, 8, 1000)).toBeGreaterThan(0.93)
  })
})
