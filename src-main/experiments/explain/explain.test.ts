import { describe, expect, test, vi } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { mean, sum } from '#shared/contest/statistics'
import { shareFinding } from '#shared/explanation/words'
import { Generator } from '#shared/random/generator'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { estimator, sampler, writeEstimator } from '#test/estimators'
import { withStep } from '#test/steps'
import { python } from '#test/tools'
import { unpacked } from '../../runtime/tasks/packed'
import { ratioOfSums } from './shares'
import { cellOf, productsOf } from './swap-noise'

vi.stubEnv('WHETSTONE_PYTHON', python)
const engine = testEngine()
const round = { round: 'phase1', width: 32, depth: 5 } as const
const suite = { round, mlps: { kind: 'seed', seed: '3', count: 4 } } as const
const conditions = { suite, truth: { samples: 200_000 }, backend: 'cpu' } as const
const explain = (pipeline, more = {}) =>
  engine.finish(engine.call('startExplain', { ...conditions, pipeline, ...more }))
const sharesOf = ({ layers }) => layers.map((layer) => layer?.share ?? null)
const cell = ({ swaps }, value, layer) =>
  swaps.cells.find((each) => each.value === value && each.layer === layer)

const covariance = preset('covariance')
const host = covariance.output
const spoilt = (value, expression, layers, pipeline = covariance, block = host) =>
  withStep(pipeline, block, { value, expression, layers })

describe('shares', () => {
  test("sum to 1, split a run's own error, and leave an exact first layer out", async () => {
    const found = await explain(covariance)
    const { score } = await engine.finish(engine.call('startRun', { ...conditions, pipeline: covariance }))
    expect(found.mse / score.correctedMse).toBeCloseTo(1, 4)
    expect(sum(sharesOf(found))).toBeCloseTo(1, 9)
    expect(Math.abs(found.layers[0].share)).toBeLessThan(1e-4)
    for (const { share, interval } of found.layers)
      expect(interval[0] < share && share < interval[1]).toBe(true)
    expect(found.notes).toEqual([])
  })

  test.each([2, 3, 5])(
    'find an error that a step plants at layer %i, and the change that it makes',
    async (layer) => {
      const found = await explain(spoilt('mean', 'mean + 0.15 * cs(W)', `${layer}`), { against: covariance })
      expect(found.layers[layer - 1].share).toBeGreaterThan(0.8)
      expect(shareFinding(found)).toMatch(`Layer ${layer} makes`)
      expect(found.name).not.toBe(found.against.name)
      const { whole, layers } = found.against
      expect(whole.change).toBeCloseTo(found.mse / (await explain(covariance)).mse - 1, 6)
      expect(sum(layers.map(({ change }) => change))).toBeCloseTo(whole.change, 6)
    },
  )

  test("have the truth's noise taken out of each layer", async () => {
    const mlps = { ...suite.mlps, count: 40 }
    const [chain, more] = [preset('k3'), { suite: { round, mlps } }]
    const known = await explain(chain, { ...more, truth: { samples: 20_000 } })
    const noisy = await explain(chain, { ...more, truth: { kind: 'official', samples: 64 } })
    expect(noisy.noiseFloor).toBeGreaterThan(10 * known.mse)
    // Left in, the noise would give each layer about a fifth of the floor.
    noisy.layers.forEach(({ mse }, at) =>
      expect(Math.abs(mse - known.layers[at].mse) / noisy.noiseFloor).toBeLessThan(0.08),
    )
  })

  test('are withheld where the truth cannot resolve the error, and so are swaps', async () => {
    const found = await explain(covariance, { suite: { ...suite, round: { ...round, depth: 1 } }, swap: [] })
    expect([sharesOf(found), found.swaps]).toEqual([[null], null])
    expect(found.notes.join()).toMatch('within the noise')
  })

  test("average a sampler's draws, and can be of one block", async () => {
    const champion = preset('champion', 'points.rows=200')
    const sampled = await explain(champion, { block: 'forward', repeats: 16 })
    expect(Math.min(...sharesOf(sampled))).toBeGreaterThan(0.02)
    await expect(explain(champion, { block: 'points' })).rejects.toThrow(/These do: .*forward/)
  })

  test('of a Python file say what its filler hides, and leave out an MLP that fails', async () => {
    const of = async (body, more?) =>
      explain(
        (
          await engine.call('resolvePipeline', {
            source: writeEstimator({ 'estimator.py': estimator(body) }),
          })
        ).pipeline,
        more,
      )
    const whole = sharesOf(await of(sampler()))
    const found = await of(
      sampler().replace('(means)', '([m * 0 for m in means[:2]] + [means[2], means[-1], means[-1]])'),
    )
    expect(sharesOf(found)).toEqual(
      [null, null, sum(whole.slice(0, 3)), null, sum(whole.slice(3))].map(
        (share) => share && expect.closeTo(share, 5),
      ),
    )
    expect(found.notes[0]).toMatch('Layers 1-2, 4: these are not the means')
    const failing = `assert float(fnp.sum(mlp.weights[0])) > 0, "odd"\n${sampler()}`
    const some = await of(failing)
    expect(some.notes.join()).toMatch(new RegExp(`${4 - some.mlpCount} MLPs? failed.*odd`))
    await expect(of(sampler(), { swap: [] })).rejects.toThrow('nothing to swap')
  })
})

describe('swaps', () => {
  const samples = 16_384

  test.each([
    ['mean', 'mean + 0.5 * cs(W)'],
    ['preVariance', '4 * preVariance'],
    ['covariance', '4 * covariance'],
  ])('of a corrupted %s undo the damage, and those before it do not', async (value, expression) => {
    const found = await explain(spoilt(value, expression, '3'), { swap: [value], samples })
    const [before, at] = [2, 3].map((layer) => cell(found, `${host}.${value}`, layer))
    const plain = (await explain(covariance)).mse / found.mse
    expect(plain).toBeLessThan(0.05)
    expect(at).toMatchObject({ isResolved: true, ratio: expect.closeTo(plain, 1) })
    expect(before.ratio).toBeGreaterThan(0.8)
  })

  test('together restart a propagation, mostly free of the noise that they bring', async () => {
    const found = await explain(covariance, { swap: ['mean+covariance', 'variance'], samples: 2048 })
    const ratios = [1, 4, 5].map((layer) => cell(found, `${host}.mean+covariance`, layer))
    expect(ratios[1].ratio).toBeLessThan(ratios[0].ratio)
    expect(ratios[2].ratio).toBeCloseTo(0, 2)
    const { score } = await engine.finish(engine.call('startRun', { ...conditions, pipeline: covariance }))
    const variance = mean(score.mlps.map((mlp) => mlp.layerVariance.at(-1)))
    expect(ratios[1].noise * found.mse).toBeLessThan((0.2 * variance) / 2048)
    expect(cell(found, `${host}.variance`, 5)).toMatchObject({ ratio: 1, interval: [1, 1] })
  })

  test('run only the layers after them, and what comes before once, in a pruned chain too', async () => {
    const [sent, chain] = [engine.sent.length, preset('phase2-best')]
    const request = { swap: ['skew'], layers: '2, 4-last', samples }
    const damaged = spoilt('skew', 'skew + 3', '4', chain, 'chain')
    const found = await explain(damaged, request)
    expect(cell(found, 'chain.skew', 4).ratio).toBeLessThan(0.02)
    const { stages } = engine.sent.slice(sent).find(({ name }) => name === 'swaps').input
    const products = ({ program }) => unpacked(program).nodes.filter(({ op }) => op === 'matmul').length
    const [everywhere, second, fourth, last] = stages.map(({ tails: [tail] }) => products(tail))
    expect([everywhere > second, second > 2 * fourth, fourth > 10 * last]).toEqual([true, true, true])
    const heads = sum(stages.map(({ head }) => products(head)))
    expect(heads).toBeLessThanOrEqual(products(stages[0].head) + products(stages[0].tails[0]))

    const again = engine.sent.length
    expect(await explain(damaged, request)).toEqual(found)
    expect(engine.sent.slice(again).filter(({ name }) => name === 'swaps')).toEqual([])
  })

  test('work in a sampler, with each of its draws', async () => {
    const found = await explain(preset('monte-carlo', 'points.rows=100'), { swap: ['mean'], repeats: 3 })
    const ratios = found.swaps.cells.map(({ ratio }) => ratio)
    expect(ratios.slice(0, 5)).toEqual(ratios.slice(0, 5).toSorted((a, b) => b - a))
    expect(ratios[4]).toBeCloseTo(0, 2)
  })

  test('name what cannot be swapped', async () => {
    const chain = preset('warmup-best')
    await expect(explain(chain, { swap: ['slice'] })).rejects.toThrow(
      /no sample gives it. These can: chain.preMean/,
    )
    await expect(explain(chain, { swap: ['skw'] })).rejects.toThrow('There is no value "skw"')
    await expect(explain(chain, { swap: [], layers: '9' })).rejects.toThrow('from 1 to 5')
    await expect(explain(preset('champion'), { swap: ['mean'] })).rejects.toThrow('Several blocks publish')
  })
})

describe('in a simulation with a known answer', () => {
  const generator = Generator.fromSeed(5)
  const normals = (count, size) => generator.standardNormal(count, 'float64').map((draw) => draw * size)
  const plus = (...rows) => rows[0].map((_, at) => sum(rows.map((row) => row[at])))

  test("a share's interval holds it 19 times in 20, though MLPs differ in their error", () => {
    const hits = Array.from({ length: 2000 }, () => {
      const totals = [...normals(8, 0.5)].map(Math.exp)
      const { interval } = ratioOfSums(
        [...normals(8, 0.1)].map((luck, at) => (0.3 + luck) * totals[at]),
        totals,
      )
      return Number(interval[0] < 0.3 && 0.3 < interval[1])
    })
    expect(mean(hits)).toBeGreaterThan(0.92)
    expect(mean(hits)).toBeLessThan(0.98)
  })

  /** The swap halves the MSE. It brings the first two parts of the sample's noise, and some that nothing shows. */
  function simulated(noise) {
    const mlps = Array.from({ length: 8 }, () => {
      const truths = [0, 1, 2, 3].map(() => normals(64, 0.25))
      const error = plus(normals(64, Math.SQRT1_2), ...truths)
      const halves = [0, 1].map(() => {
        const parts = truths.map(() => normals(64, 4 * noise))
        return [
          plus(error, parts[0], parts[1], normals(64, noise)),
          ...parts.map((part, at) => plus(part, truths[at])),
        ]
      })
      return { products: productsOf(halves), mse: 1, floors: truths.map(() => 0.25 ** 2) }
    })
    return cellOf(mlps, false)
  }

  test("a swap's ratio has no bias, and is unresolved once the sample is too noisy", () => {
    const cells = Array.from({ length: 300 }, () => simulated(0.8))
    expect(mean(cells.map(({ ratio }) => ratio))).toBeCloseTo(0.5, 1.5)
    expect(mean(cells.map(({ interval }) => Number(interval[0] < 0.5 && 0.5 < interval[1])))).toBeGreaterThan(
      0.91,
    )
    expect(mean(cells.map(({ isResolved }) => Number(isResolved)))).toBeGreaterThan(0.95)
    expect(mean(Array.from({ length: 100 }, () => Number(simulated(30).isResolved)))).toBeLessThan(0.12)
  })
})

test('the command gives the keys that scripts rely on', async () => {
  const { width, depth } = resolveRound(round)
  const line = `explain covariance --width ${width} --depth ${depth} --seed 3 --n-mlps 4 --n-samples 200000 --swap mean --layers 2,4`
  const json = await jsonOf(whetstone(line.split(' '), engine.home))
  expect(json.share_by_layer).toEqual(sharesOf(await explain(covariance)))
  expect(json.swaps).toMatchObject(
    [2, 4].map((layer) => ({
      value: `${host}.mean`,
      layer,
      ratio: expect.any(Number),
      interval: [expect.any(Number), expect.any(Number)],
    })),
  )
})
