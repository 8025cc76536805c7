import { describe, expect, test } from 'vitest'
import { sum } from '#shared/contest/statistics'
import { preset, testEngine } from '#test/engine'
import { unpacked } from '../runtime/tasks/packed'

const engine = testEngine()
const round = { width: 96, depth: 6 }
const conditions = {
  suite: { round, mlps: { kind: 'seed', seed: '42', count: 3 } },
  truth: { samples: 20_000, method: 'float32' },
  backend: 'cpu',
} as const
const scale = { block: 'readout', parameter: 'scale' }
const rows = { block: 'points', parameter: 'rows' }

describe('sweep', () => {
  test('a grid shares its costly blocks, marks an invalid point, and stores the best', async () => {
    const pipeline = preset('champion')
    const axes = [
      { ...rows, values: [1, 2000, 4000] },
      { ...scale, values: [0.9, 0.95, 1] },
    ]
    const sweep = await engine.finish(engine.call('startSweep', { ...conditions, pipeline, axes }))
    const forwards = engine.sent.filter(
      ({ name, input }) =>
        name === 'predict' && unpacked(input.program).nodes.some(({ op }) => op === 'normal'),
    )
    // Two numbers of rows, and the pipeline's own.
    expect(forwards.length).toBe(3 * 3)
    expect(sweep.points[0]).toMatchObject({
      values: [1, 0.9],
      score: null,
      problem: expect.stringContaining('rows cannot be 1'),
    })
    const { score } = await engine.finish(
      engine.call('startRun', {
        ...conditions,
        pipeline: preset('champion', 'points.rows=2000', 'readout.scale=0.95'),
      }),
    )
    expect(sweep.points[4].score!.correctedScore).toBe(score.correctedScore)
    const best = await engine.call('getRun', { id: sweep.bestRunId! })
    expect(best.correctedScore).toBe(
      Math.min(...sweep.points.map((point) => point.score?.correctedScore ?? Infinity)),
    )
    expect(await engine.call('listSweeps', {})).toEqual([sweep])

    const again = await engine.finish(engine.call('startRun', best.request!))
    expect(again.score.notices.map(({ kind }) => kind)).toContain('fitted')
  })

  test('too large a grid is refused at once', async () => {
    const values = Array.from({ length: 100 }, (_, index) => index)
    const axes = [
      { ...rows, values },
      { ...scale, values },
    ]
    await expect(
      engine.call('startSweep', { ...conditions, pipeline: preset('champion'), axes }),
    ).rejects.toThrow(/10,000 points/)
  })
})

describe('fit', () => {
  const pipeline = preset('readout-scale', 'readout.scale=0.9')

  test('it finds the least-squares scale, reports on fresh MLPs, and flags a score on its own', async () => {
    const fit = await engine.finish(engine.call('startFit', { ...conditions, pipeline, parameters: [scale] }))
    const subject = { request: { ...conditions, pipeline: preset('covariance') } }
    const mlps = await Promise.all([0, 1, 2].map((mlp) => engine.call('neuronErrors', { subject, mlp })))
    const neurons = mlps.flatMap(({ truth, errors }) =>
      truth[5].map((mean, at) => [mean, mean + errors[5]![at]]),
    )
    expect(fit.values[0].after).toBeCloseTo(
      sum(neurons.map(([t, p]) => t * p)) / sum(neurons.map(([, p]) => p * p)),
      5,
    )
    expect(fit.report!.pairing.outcome).toBe('better')
    expect(await engine.call('getRun', { id: fit.report!.afterRunId })).toMatchObject({
      fitted: false,
      suiteLabel: 'seed 42 from MLP 4',
    })
    const again = await engine.finish(engine.call('startRun', { ...conditions, pipeline: fit.pipeline }))
    expect(again.score.notices.map(({ kind }) => kind)).toContain('fitted')
  })

  test("it recovers a target's two parameters, with no truth for the training MLPs", async () => {
    const suite = { round, mlps: { kind: 'seed', seed: '777', count: 2 } } as const
    const target = preset('champion', 'readout.scale=0.98', 'blend.squaredBias=3e-4')
    const parameters = [scale, { block: 'blend', parameter: 'squaredBias' }]
    const { values } = await engine.finish(
      engine.call('startFit', { ...conditions, suite, pipeline: preset('champion'), target, parameters }),
    )
    expect(values[0].after).toBeCloseTo(0.98, 4)
    expect(values[1].after / 3e-4).toBeCloseTo(1, 2)
    expect(
      engine.sent.filter(
        ({ name, input }) => name.startsWith('truth') && JSON.stringify(input).includes('"777"'),
      ),
    ).toEqual([])
  })

  test('it keeps within bounds and under the C/B limit', async () => {
    const suite = { ...conditions.suite, round: { ...round, flopBudget: 2e9 } }
    const request = { ...conditions, suite, pipeline: preset('champion'), maxUtilization: 0.05, maxSteps: 3 }
    const { values, report } = await engine.finish(
      engine.call('startFit', { ...request, parameters: [rows, { ...scale, min: 0.5, max: 0.8 }] }),
    )
    expect(report!.before.utilization).toBeGreaterThan(0.2)
    expect(report!.after.utilization).toBeLessThanOrEqual(0.05)
    expect(values[1].after).toBeLessThanOrEqual(0.8)
    await expect(engine.finish(engine.call('startFit', { ...request, parameters: [scale] }))).rejects.toThrow(
      /within C\/B 5.0%/,
    )
  })

  test('it refuses to report on its training MLPs', async () => {
    const request = { ...conditions, pipeline, parameters: [scale], test: conditions.suite.mlps }
    await expect(engine.finish(engine.call('startFit', request))).rejects.toThrow(
      /holds 3 MLPs that the pipeline is fitted on/,
    )
  })
})

describe('run until decided', () => {
  const sampling = (count: number) => preset('monte-carlo', `points.rows=${count}`)

  test('it adds evidence until a real gap shows, and stores both runs', async () => {
    const { looks, pairing, runIds } = await engine.finish(
      engine.call('startDecide', { ...conditions, baseline: sampling(100), challenger: sampling(200) }),
    )
    expect([pairing.outcome, looks.length > 1]).toEqual(['better', true])
    expect(await engine.call('getRun', { id: runIds![1] })).toMatchObject({
      parentId: runIds![0],
      mlpCount: looks.at(-1)!.mlpCount,
    })
  })

  test('at the time limit it keeps its last whole look', async () => {
    const request = { ...conditions, baseline: sampling(100), challenger: sampling(200), seconds: 0.001 }
    const { looks, pairing } = await engine.finish(engine.call('startDecide', request))
    expect([looks.length, pairing.outcome]).toEqual([1, 'too-close'])
  })
})
