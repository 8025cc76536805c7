import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { defineBlock, multiply, z } from '#shared/blocks/public'
import { suiteMlps } from '#shared/contest/seeds'
import { shifted, shifter } from '#test/array-blocks'
import { jsonOf, kill, patience, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { scratchFolder } from '#test/scratch'
import { withStep } from '#test/steps'
import { lendBlocks } from '../../own-blocks/index'

const engine = testEngine()
const round = { round: 'phase2', width: 16, depth: 4 } as const
const seeded = (count: number, seed = '7') => ({ kind: 'seed', seed, count }) as const
const conditions = {
  suite: { round, mlps: seeded(34) },
  truth: { samples: 20_000 },
  test: seeded(12, '8'),
  backend: 'cpu',
} as const
const start = (request: object) =>
  engine.call('startTrain', { ...conditions, pipeline: preset('covariance'), ...request })
const train = (request: object) => engine.finish(start(request))
const corrected = (parameters: object, name = 'covariance', host = name) =>
  withStep(preset(name), host, parameters, 'corrector')

/** The tasks of one name that `work` sends. */
async function sentBy<Result>(name: string, work: () => Promise<Result>) {
  const from = engine.sent.length
  const result = await work()
  return {
    result,
    tasks: engine.sent
      .slice(from)
      .filter((task) => task.name === name)
      .map(({ input }) => input),
  }
}

describe('a corrector', () => {
  test('a linear one is solved in no steps, and judged on MLPs that it records none of', async () => {
    const { steps, mlps, report, pipeline, looks } = await train({ pipeline: corrected({ size: 0 }) })
    expect([steps, mlps]).toEqual([0, { training: 29, validation: 5 }])
    expect(looks.map((look) => look.mlps)).toEqual([8, 16, 32, 34])
    expect(report!.pairing.interval![1]).toBeLessThan(0.9)
    expect(pipeline.fittedOn![0].seeds).toEqual(suiteMlps(round, '7', 34).map(({ seed }) => seed))
    expect(await engine.call('getRun', { id: report!.afterRunId })).toMatchObject({
      fitted: false,
      suiteLabel: 'seed 8',
    })
    const plain = await engine.finish(
      engine.call('startRun', {
        ...conditions,
        suite: { round, mlps: conditions.test },
        pipeline: preset('covariance'),
      }),
    )
    expect(report!.before).toMatchObject({
      correctedScore: plain.score.correctedScore,
      utilization: plain.score.utilization,
    })
  })

  test('after a chain, the chain runs once for each MLP, whatever is trained on it and for however long', async () => {
    const suite = { round, mlps: seeded(10) }
    const onTraining = (tasks) => tasks.filter(({ mlp }) => mlp.source.seed === '7')
    const first = await sentBy('predict', () =>
      train({ suite, pipeline: preset('cumulant-chain'), steps: 40 }),
    )
    expect(first.result.pipeline.blocks.at(-1)!.type).toBe('corrector')
    expect(onTraining(first.tasks)).toHaveLength(10)

    // A file that is damaged is made again.
    const folder = join(engine.home, 'training', readdirSync(join(engine.home, 'training'))[0])
    for (const kept of readdirSync(join(engine.home, 'training')).map((name) => join(folder, '..', name)))
      if (readdirSync(kept).length === 10) writeFileSync(join(kept, readdirSync(kept)[0]), 'torn')
    const second = await sentBy('predict', () =>
      train({ suite, pipeline: corrected({ size: 0 }, 'cumulant-chain', 'chain') }),
    )
    expect(onTraining(second.tasks)).toHaveLength(1)
  })

  test('inside a block, steps gain on what least squares found', async () => {
    const { looks, report } = await train({ pipeline: corrected({ place: 'inside', size: 8 }), steps: 200 })
    const solved = looks.findLast(({ step }) => step === 0)!
    expect(Math.min(...looks.map(({ validation }) => validation))).toBeLessThan(0.97 * solved.validation)
    expect(report!.pairing.outcome).toBe('better')
  })
})

describe('any numbers and arrays', () => {
  const squarer = defineBlock({
    ...{ ...shifter.declaration, type: 'squarer', parameters: { root: z.number().default(1) } },
    inputs: { estimate: 'estimate' },
    outputs: { estimate: 'estimate' },
    body: ({ estimate }, { root }) => ({ estimate: { means: multiply(estimate.means, root * root) } }),
  })
  lendBlocks([shifter, squarer])

  test('steps find the scale that an exact fit does', async () => {
    const request = {
      pipeline: preset('readout-scale', 'readout.scale=0.7'),
      parameters: [{ block: 'readout', parameter: 'scale' }],
    }
    const [fitted, trained] = [
      await engine.finish(engine.call('startFit', { ...conditions, ...request })),
      await train(request),
    ]
    expect(Math.abs(Number(trained.values[0].after) - fitted.values[0].after)).toBeLessThan(0.01)
  })

  test('with reset it starts from the default, and is judged against what it was given', async () => {
    const { values, report } = await train({
      pipeline: preset('readout-scale', 'readout.scale=0.1'),
      ...{ parameters: [{ block: 'readout' }], reset: true, steps: 10 },
    })
    expect(values).toMatchObject([{ before: 0.1, after: expect.closeTo(0.99, 1) }])
    expect(report!.pairing.ratio).toBeLessThan(0.1)
  })

  test("a user's block learns a pipeline's bias, by any layer's loss", async () => {
    const pipeline = shifted()
    pipeline.blocks.push({
      id: 'less',
      type: 'formula',
      parameters: { expression: 'a - 0.5' },
      inputs: { a: 'fix' },
    })
    const { values, report } = await train({
      pipeline: { ...pipeline, output: 'less' },
      parameters: [{ block: 'fix' }],
      loss: 'layers',
      steps: 200,
    })
    expect(values.map(({ parameter }) => parameter)).toEqual(['gain', 'inner', 'outer', 'shift'])
    expect(report!.pairing.ratio).toBeLessThan(0.2)
  })

  test('an anchor is trained through match-moments and a sampler, with a fresh draw each time', async () => {
    const pipeline = preset('phase1-best', 'points.bases=2', 'match.layer=2')
    const parameters = [
      { block: 'gains' },
      { block: 'match', parameter: 'meanTrust' },
      { block: 'corrector' },
    ]
    const { result, tasks } = await sentBy('learn', () =>
      train({ suite: { round, mlps: seeded(4) }, test: seeded(3, '8'), pipeline, parameters, steps: 12 }),
    )
    const steps = tasks.filter(({ wanted, program }) => wanted.length > 10 && !program)
    expect(new Set(steps.map(({ seed }) => seed)).size).toBe(24)
    expect([result.loss, result.looks.at(-1)!.step]).toEqual(['last', 12])
    expect(result.looks.at(-1)!.validation).not.toBe(result.looks[0].validation)
  })

  test.each([
    [{ parameters: [{ block: 'covarience' }] }, /There is no block "covarience"/],
    [{ parameters: [{ block: 'covariance' }] }, /no slope along covariance/],
    [{ pipeline: preset('monte-carlo') }, /no propagation block/],
    [
      { pipeline: preset('monte-carlo'), parameters: [{ block: 'points', parameter: 'rows' }] },
      /neither a real number nor an array/,
    ],
    [
      { pipeline: shifted({}, 'squarer'), parameters: [{ block: 'fix', parameter: 'root' }] },
      /outside a formula.*Fit can tune it/,
    ],
    [{ suite: { round, mlps: seeded(12, '8') } }, /at least 2 MLPs beside those of the test/],
    [{ suite: { ...conditions.suite, round: { ...round, flopBudget: 100 } } }, /would zero this pipeline/],
    [
      { pipeline: shifted(), parameters: [{ block: 'fix', parameter: 'shift' }], rate: 1e9 },
      /diverged 4 times.*Try a lower rate/,
    ],
  ])('%#: it says why it cannot train', (request, message) => expect(train(request)).rejects.toThrow(message))
})

describe("Newton's method", () => {
  const newton = (request) => train({ method: 'newton', ...request })
  const terms = withStep(preset('cumulant-chain'), 'chain', {}, 'further-terms')
  const ofTerms = { pipeline: terms, parameters: [{ block: terms.blocks.at(-1).id }], loss: 'new-errors' }

  test('finds the scale that an exact fit does, in a few steps', async () => {
    const request = {
      pipeline: preset('readout-scale', 'readout.scale=0.7'),
      parameters: [{ block: 'readout', parameter: 'scale' }],
    }
    const fitted = await engine.finish(engine.call('startFit', { ...conditions, ...request }))
    const { values, ranking } = await newton(request)
    expect(Math.abs(Number(values[0].after) - fitted.values[0].after)).toBeLessThan(0.01)
    // The error is quadratic in the scale, so the forecast is about what the fit is left with.
    expect(ranking).toEqual([
      { entry: 'readout.scale', left: expect.closeTo(fitted.report.pairing.ratio, 1) },
    ])
  })

  test('trains the further terms, ranks them, and goes on to the same numbers after a stop', async () => {
    const request = { ...ofTerms, suite: { round: { ...round, width: 32 }, mlps: seeded(18) }, steps: 2 }
    const { result: whole, tasks: all } = await sentBy('learn', () => newton(request))
    expect(whole.report.pairing.ratio).toBeLessThan(1)
    const lefts = whole.ranking.map(({ left }) => left)
    expect(lefts).toEqual(lefts.toSorted((a, b) => b - a))
    expect(lefts).toHaveLength(whole.values.length)

    const job = await start({ ...request, method: 'newton' })
    const from = engine.sent.length
    await vi.waitUntil(() => engine.sent.length > from + all.length / 2, { ...patience, interval: 1 })
    await engine.call('stopJob', { id: job.id })
    const { result, tasks } = await sentBy('learn', () => newton(request))
    expect(result.values).toEqual(whole.values)
    expect(tasks.length).toBeLessThan(0.8 * all.length)
  })

  test('takes a pipeline that draws, with fresh draws at each step', async () => {
    const { steps, values } = await newton({
      pipeline: preset('fixed-blend', 'blend.weight=0.05', 'points.rows=400'),
      parameters: [{ block: 'blend', parameter: 'weight' }],
    })
    expect(steps).toBe(4)
    expect(values[0].after).toBeGreaterThan(0.5)
  })

  test.each([
    [{}, /at most 500 numbers, and these parameters hold [\d,]+\. Train fewer/],
    [{ ...ofTerms, rate: 2 }, /takes no rate/],
  ])('%#: it says what it cannot take', (request, message) =>
    expect(newton(request)).rejects.toThrow(message),
  )
})

describe('its MLPs and its time', () => {
  test('with only a time, it sizes its own suite and truth', async () => {
    const { mlps, truth, seconds, report } = await train({
      suite: { round },
      truth: {},
      test: undefined,
      seconds: 4,
    })
    expect(mlps.training).toBeGreaterThanOrEqual(7)
    // The covariance's error is far above any truth's noise, so the coarsest serves.
    expect(truth.samples).toBe(20_000)
    expect(truth.noiseFloor).toBeLessThan(truth.error / 10)
    expect(seconds).toBeGreaterThan(2)
    expect(report!.pairing.mlps.length).toBeGreaterThanOrEqual(3)
  })

  test("a dataset's truth is used as it is", async () => {
    const output = join(scratchFolder(), 'data')
    await engine.finish(
      engine.call('startBake', {
        suite: { round, mlps: { kind: 'list', seeds: ['1', '2', '3', '4'] } },
        truth: conditions.truth,
        output,
      }),
    )
    await engine.call('deleteTruths', { keys: ['1', '2', '3', '4'].map((seed) => `16x4/root/${seed}`) })
    const suite = { round: {}, mlps: { kind: 'dataset', source: output } }
    const { result, tasks } = await sentBy('truthPilot', () =>
      train({ suite, truth: {}, pipeline: corrected({ size: 0 }) }),
    )
    expect(result.mlps).toEqual({ training: 3, validation: 1 })
    expect(tasks.filter(({ mlp }) => mlp.source.kind === 'root')).toEqual([])
  })

  test('a stopped training shows its best so far, and goes on to the same weights', async () => {
    const request = { pipeline: corrected({ size: 4 }), steps: 160 }
    const whole = await train(request)
    const job = await start(request)
    const from = engine.sent.length
    await vi.waitUntil(() => engine.sent.length > from + 200, { ...patience, interval: 1 })
    await engine.call('stopJob', { id: job.id })
    const { result, tasks } = await sentBy('learn', () => train(request))
    expect(result.values).toEqual(whole.values)
    expect(tasks.length).toBeLessThan(4 * whole.steps)
  })
})

describe('on the command line', () => {
  const shape = ['--width', '16', '--depth', '4']

  test('it outlives a kill, and writes a pipeline that scores as it said', { timeout: 120_000 }, async () => {
    const home = scratchFolder()
    const command = [
      'train',
      'covariance',
      ...shape,
      '--set',
      'corrector.size=4',
      '--seconds',
      '7',
      '--output',
      'mine.json',
    ]
    const doomed = whetstone(command, home)
    const shelf = join(home, 'training')
    const hasStanding = () =>
      existsSync(shelf) && readdirSync(shelf).some((name) => existsSync(join(shelf, name, 'standing')))
    await vi.waitUntil(hasStanding, patience)
    await kill(doomed)
    const resumed = whetstone(command, home)
    const { ratio, interval, after, per_mlp: fresh, truth } = await jsonOf(resumed)
    expect((await resumed.ended).stderr).toContain('goes on from there')
    expect([interval[0] < ratio, ratio < interval[1], hasStanding()]).toEqual([true, true, false])
    const run = await jsonOf(
      whetstone(
        ['run', 'mine.json', '--n-mlps', `${fresh.length}`, '--n-samples', `${4 * truth.n_samples}`],
        home,
      ),
    )
    expect(JSON.stringify(run)).toContain(String(after.corrected_score))
  })
})
