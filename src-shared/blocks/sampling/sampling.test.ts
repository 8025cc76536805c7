import { expect, test } from 'vitest'
import { firstLayerMeans } from '#test/truth'
import { evaluate } from '../../../src-main/backends'
import { shippedTally } from '../../../src-main/truth/shipped'
import { truthOf } from '../../../src-main/truth/tally'
import { layerMse } from '../../contest/mlp-score'
import { resolveRound, rounds } from '../../contest/rounds'
import { mlpKey, suiteMlps } from '../../contest/seeds'
import { mean } from '../../contest/statistics'
import { generateWeights } from '../../contest/weights'
import { bill } from '../../meter/bill'
import { compile } from '../../pipeline/compile'
import { pipelineSchema } from '../../pipeline/file'
import { presetNamed } from '../../pipeline/presets'

const block = (id, type, parameters = {}, inputs = {}) => ({ id, type, parameters, inputs })
const pipeline = (...blocks) =>
  pipelineSchema.parse({
    format: 1,
    name: '',
    blocks: [block('network', 'network'), ...blocks],
    output: blocks.at(-1).id,
  })
const points = (rows) => block('points', 'gaussian-points', { rows })
const forward = (inputs = {}) =>
  block('forward', 'forward', {}, { network: 'network', points: 'points', ...inputs })
const pilot = [
  block('few', 'gaussian-points', { rows: 512 }),
  block('pilot', 'forward', {}, { network: 'network', points: 'few' }),
]

const small = resolveRound({ width: 32, depth: 3 })
const deep = resolveRound({ width: 128, depth: 16 })
const weightsAt = (round) => generateWeights(suiteMlps(round, '5', 1)[0])
const predict = (design, round, seed = 1) =>
  evaluate(compile(design, round), { weights: weightsAt(round), seed }, 'cpu')
const gaps = (a, b, { width }) => layerMse(a, b, width)

test('dropping dead neurons and folding always-on ones lowers the bill and hardly moves the estimate', async () => {
  const whole = pipeline(points(8000), forward())
  const pruned = (parameters) =>
    pipeline(
      points(8000),
      ...pilot,
      block('prune', 'prune', parameters, { pilot: 'pilot.samples' }),
      block('fold', 'fold', { threshold: 4 }, { pilot: 'pilot.samples', after: 'prune' }),
      forward({ steps: 'fold' }),
    )
  const [plain, rare] = [
    pruned({ threshold: 4 }),
    pruned({ threshold: 4, coldNeurons: 0.125, coldRows: 0.4 }),
  ]
  const [wholeBill, plainBill, rareBill] = [whole, plain, rare].map(
    (design) => bill(compile(design, deep), deep).flops,
  )
  expect(plainBill).toBeLessThan(wholeBill)
  expect(rareBill).toBeLessThan(plainBill)

  const unpruned = await predict(whole, deep)
  const samplingError = gaps(await predict(whole, deep, 2), unpruned, deep).at(-1) / 2
  for (const design of [plain, rare]) {
    expect(gaps(await predict(design, deep), unpruned, deep).at(-1)).toBeLessThan(samplingError / 20)
  }
})

test("a control variate with a tiny ridge moves its layer's mean onto the anchor, and bills the anchor only so far", async () => {
  const anchor = block('anchor', 'covariance-propagation', {}, { network: 'network' })
  const anchored = (layer) =>
    pipeline(
      points(4000),
      anchor,
      block('control', 'control-variate', { layer, ridge: 1e-4, strength: 1 }, { anchor: 'anchor' }),
      forward({ steps: 'control' }),
    )
  const analytic = await predict(pipeline(anchor), small)
  const before = gaps(await predict(pipeline(points(4000), forward()), small), analytic, small)
  const after = gaps(await predict(anchored(2), small), analytic, small)
  expect(after[0]).toBe(before[0])
  expect(after[1]).toBeLessThan(before[1] / 1000)

  const anchorBill = (layer) =>
    bill(compile(anchored(layer), deep), deep).byBlock.find(({ block }) => block === 'anchor').flops
  expect(anchorBill(4)).toBeLessThan(anchorBill(16) / 4)
})

const matched = (sample, anchor, parameters) =>
  pipeline(
    sample,
    ...anchor,
    block('match', 'match-moments', parameters, { anchor: 'anchor' }),
    forward({ steps: 'match' }),
  )
const design = block('points', 'kerdock-points', { bases: 32, rotate: true })
const chain = (inputs) => block('anchor', 'cumulant-chain', {}, { network: 'network', ...inputs })

test.for([
  ['Gaussian rows', points(4000), [chain()]],
  ['a design, whose radius is fixed', design, [chain()]],
  ['a pruned chain', points(4000), [block('quiet', 'chain-pruning'), chain({ options: 'quiet' })]],
])(
  "matching a layer's moments puts the next layer's means near the truth: %s",
  async ([, sample, anchor]) => {
    const round = resolveRound({ width: 64, depth: 3 })
    const precise = await predict(pipeline(points(400_000), forward()), round, 99)
    const errors = async (estimator) => {
      const draws = await Promise.all([1, 2, 3, 4, 5, 6].map((seed) => predict(estimator, round, seed)))
      return [1, 2].map((layer) => mean(draws.map((draw) => gaps(draw, precise, round)[layer])))
    }
    const before = await errors(pipeline(sample, forward()))
    const after = await errors(matched(sample, anchor, { layer: 2, noise: 1 }))
    expect(after[0]).toBeLessThan(before[0] / 3)
    expect(after[1]).toBeLessThan(before[1] / 1.7)
  },
)

test('matching moments ignores an anchor that has gone astray, and needs one with a covariance', async () => {
  const astray = [
    block('scale', 'chain-scale', { scale: 1.5 }),
    block('anchor', 'covariance-propagation', {}, { network: 'network', steps: 'scale' }),
  ]
  const unmatched = await predict(pipeline(points(4000), forward()), deep)
  const samplingError = gaps(await predict(pipeline(points(4000), forward()), deep, 2), unmatched, deep).at(
    -1,
  )
  const moved = gaps(await predict(matched(points(4000), astray, {}), deep), unmatched, deep).at(-1)
  expect(moved).toBeLessThan(samplingError / 100)

  const meansOnly = block('anchor', 'mean-propagation', {}, { network: 'network' })
  expect(() => compile(matched(points(4000), [meansOnly], {}), deep)).toThrow('needs a covariance')
})

test('the exact first-layer covariance suits a design, whose radius is fixed', async () => {
  const round = resolveRound({ width: 64, depth: 2 })
  const corrected = pipeline(
    design,
    block('moments', 'first-layer-moments', { match: 'covariance' }, { network: 'network' }),
    forward({ steps: 'moments' }),
  )
  const level = async (estimator) => mean([...(await predict(estimator, round)).slice(64)])
  // The Gaussian's covariance would add the radius's variance, and raise this by 0.4%.
  expect((await level(corrected)) / (await level(pipeline(design, forward())))).toBeCloseTo(1, 3)
})

test.for(['variance', 'covariance'])(
  'matching the mean and %s makes the first layer exact and helps the second',
  async (match) => {
    const exact = pipeline(
      points(6000),
      block('moments', 'first-layer-moments', { match }, { network: 'network' }),
      forward({ steps: 'moments' }),
    )
    const first = (await predict(exact, small)).slice(0, small.width)
    expect(gaps(first, firstLayerMeans(weightsAt(small)[0]), small)[0]).toBeLessThan(1e-12)

    const precise = await predict(pipeline(points(1_000_000), forward()), small, 99)
    const error = async (design) =>
      mean(
        await Promise.all(
          [1, 2, 3, 4].map(async (seed) => gaps(await predict(design, small, seed), precise, small)[1]),
        ),
      )
    expect(await error(exact)).toBeLessThan((await error(pipeline(points(6000), forward()))) / 2)
  },
)

test('whitening removes most of the first layer’s error, and needs more rows than neurons', async () => {
  const whitened = (rows) =>
    pipeline(points(rows), block('white', 'whiten', {}, { points: 'points' }), forward({ points: 'white' }))
  const exact = firstLayerMeans(weightsAt(small)[0])
  const error = async (design) =>
    mean(
      await Promise.all(
        [1, 2, 3, 4].map(
          async (seed) => gaps((await predict(design, small, seed)).slice(0, 32), exact, small)[0],
        ),
      ),
    )
  expect(await error(whitened(2000))).toBeLessThan((await error(pipeline(points(2000), forward()))) / 4)
  expect(() => compile(whitened(64), small)).toThrow('more than 32 distinct rows, and there are 32')
})

test("stripping the amplitude matches the fitted readout scale on the write-up's three MLPs", async () => {
  const errorOf = async (name) => {
    const program = compile(presetNamed(name), rounds.phase1)
    const errors = []
    for (const mlp of suiteMlps(rounds.phase1, '42', 3)) {
      const means = await evaluate(program, { weights: generateWeights(mlp), seed: 0 }, 'cpu')
      errors.push(gaps(means, truthOf(shippedTally(mlpKey(mlp)), true).means, rounds.phase1).at(-1))
    }
    return mean(errors)
  }
  expect((await errorOf('derived-scale')) / (await errorOf('readout-scale'))).toBeCloseTo(1, 1)
})
