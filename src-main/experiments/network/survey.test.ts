import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { networkMethods } from '#shared/api/network'
import { resolveRound } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { meanRadius } from '#shared/maths/gaussian'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { Generator } from '#shared/random/generator'
import { evaluate } from '../../backends/index'
import { createServices } from '../../runtime/services'
import { surveyNetwork, surveyNeuron } from './survey'
import { addBatch, layerOf, neuronOf, tallyFor } from './tally'

const [width, depth, samples, rows] = [16, 6, 131_072, 40_000]
const [mlp] = suiteMlps({ width, depth }, '7', 1)
const weights = generateWeights(mlp)
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length
const neurons = [...Array(width).keys()]

let services
const survey = (pipeline, more = {}) =>
  surveyNetwork(
    services,
    networkMethods.startSurvey.input.parse({
      suite: { round: { width, depth }, mlps: { kind: 'seed', seed: '7', count: 1 } },
      ...{ mlp: 0, pipeline, samples, backend: 'cpu', ...more },
    }),
    { signal: new AbortController().signal, progress() {} },
  )

/** Every layer's activations, by plain loops. With `radius`, every input is given that length. */
function forward(rows, radius) {
  const generator = Generator.fromSeed(99)
  const layers = weights.map(() => [])
  for (let row = 0; row < rows; row++) {
    let h = Array.from(generator.standardNormal(width, 'float64'))
    const scale = radius ? radius / Math.hypot(...h) : 1
    h = h.map((value) => value * scale)
    weights.forEach((W, layer) => {
      h = neurons.map((out) =>
        Math.max(
          0,
          h.reduce((sum, value, from) => sum + value * W[from * width + out], 0),
        ),
      )
      layers[layer].push(h)
    })
  }
  return layers
}

const meansOf = (rows) => neurons.map((neuron) => mean(rows.map((row) => row[neuron])))
const varianceOf = (rows) =>
  mean(rows.map((row) => mean(row.map((value) => value ** 2)))) - mean(meansOf(rows).map((m) => m ** 2))

test('a tally of exponential draws gives skewness 2 and excess kurtosis 6, far from zero too', () => {
  const count = 400_000
  const z = Float64Array.from(
    { length: count },
    (_, at) => 1000 - Math.log((((at * 7919) % count) + 0.5) / count),
  )
  const tally = tallyFor(z.subarray(0, 500), 1)
  addBatch(tally, z.subarray(0, 500))
  addBatch(tally, z.subarray(500))
  const neuron = neuronOf(tally, 0)
  expect(neuron.mean).toBeCloseTo(1001, 4)
  expect(neuron.deviation).toBeCloseTo(1, 3)
  expect(neuron.skewness).toBeCloseTo(2, 2)
  expect(neuron.excessKurtosis).toBeCloseTo(6, 1)
  const { firstBin, binWidth, shares } = neuron.histogram
  const beyond = (value) => Math.min(1, Math.exp(1000 - value))
  shares.forEach((share, bin) => {
    const from = (firstBin + bin) * binWidth
    expect(share).toBeCloseTo(beyond(from) - beyond(from + binWidth), 4)
  })
})

test('neurons are dead, always on or at the kink by how often they fire, and a constant one gives no NaN', () => {
  const z = Float64Array.from(
    { length: 4 * 2000 },
    (_, at) => [0, -1 - at, 1 + at, (at % 2000) - 40][Math.floor(at / 2000)],
  )
  const tally = tallyFor(z, 4)
  addBatch(tally, z)
  expect(layerOf(tally)).toMatchObject({ dead: 2, alwaysOn: 1, kink: 1 })
  expect(Object.values(layerOf(tally)).every(Number.isFinite)).toBe(true)
})

describe('a survey', () => {
  let kit, plain
  beforeAll(async () => {
    services = createServices({ cores: 1 })
    kit = await survey(presetNamed('covariance'))
    plain = forward(rows)
  })
  afterAll(() => services.close())

  test('matches the closed forms of layer 1', () => {
    const sigmas = neurons.map((out) => Math.hypot(...neurons.map((from) => weights[0][from * width + out])))
    sigmas.forEach((sigma, index) => {
      const neuron = surveyNeuron(kit.key, 0, index)
      expect(neuron.assumed.deviation).toBeCloseTo(sigma, 5)
      expect(neuron.assumed.meanAfter).toBeCloseTo(sigma / Math.sqrt(2 * Math.PI), 5)
      expect(Math.abs(neuron.meanAfter - neuron.assumed.meanAfter)).toBeLessThan(4.5 * neuron.meanAfterError)
      expect(neuron.firing).toBeCloseTo(0.5, 2)
    })
    const [first] = kit.layers
    expect(first).toMatchObject({ dead: 0, alwaysOn: 0, kink: width })
    expect(first.skewness).toBeLessThan(2 * Math.sqrt(6 / samples))
    expect(first.excessKurtosis).toBeLessThan(2 * Math.sqrt(24 / samples))
    expect(first.variance / mean(sigmas.map((sigma) => sigma ** 2))).toBeCloseTo((1 - 1 / Math.PI) / 2, 2)
    expect(kit.layers[3].skewness).toBeGreaterThan(0.2)
  })

  test('leaves as angular variance what sampling on the sphere shows', () => {
    const { variance, radialVariance } = kit.layers.at(-1)
    expect(varianceOf(plain.at(-1)) / variance).toBeCloseTo(1, 1)
    // The same directions in both, so that the small difference stands out.
    const removed = 1 - varianceOf(forward(rows, meanRadius(width)).at(-1)) / varianceOf(plain.at(-1))
    expect(Math.abs(radialVariance / variance / removed - 1)).toBeLessThan(0.2)
  })

  test.each(['covariance', 'scale-in-chain'])(
    'with no restart gives the error of %s, steps and all',
    async (name) => {
      const pipeline = structuredClone(presetNamed(name))
      for (const { parameters } of pipeline.blocks) if (parameters.scale) parameters.scale = 0.9
      const predicted = (
        await evaluate(compile(pipeline, resolveRound({ width, depth })), { weights, seed: 0 })
      ).slice(-width)
      const points = (await survey(pipeline)).restarts
      expect(points.map(({ layer }) => layer)).toEqual([0, 1, 2, 3, 4, 5])
      expect(
        Math.abs(
          points[0].mse / mean(meansOf(plain.at(-1)).map((m, neuron) => (predicted[neuron] - m) ** 2)) - 1,
        ),
      ).toBeLessThan(0.15)
    },
  )

  test('restarted before the last layer gives the error of one Gaussian step from true moments', () => {
    const pre = neurons.map((out) =>
      plain
        .at(-2)
        .map((h) => h.reduce((sum, value, from) => sum + value * weights.at(-1)[from * width + out], 0)),
    )
    const errors = pre.map((z) => {
      const mu = mean(z)
      const sigma = Math.sqrt(mean(z.map((value) => (value - mu) ** 2)))
      let gaussian = 0
      for (let t = -8; t < 8; t += 0.01) gaussian += Math.max(0, mu + sigma * t) * Math.exp((-t * t) / 2)
      return (gaussian * 0.01) / Math.sqrt(2 * Math.PI) - mean(z.map((value) => Math.max(0, value)))
    })
    expect(Math.abs(kit.restarts.at(-1).mse / mean(errors.map((error) => error ** 2)) - 1)).toBeLessThan(0.15)
  })

  test('gives no error curve for a pipeline with no chain or with a problem, and says whose Gaussians it shows', async () => {
    const broken = { ...presetNamed('covariance'), blocks: presetNamed('covariance').blocks.slice(1) }
    for (const pipeline of [presetNamed('monte-carlo'), broken, { ...broken, blocks: [], output: '' }]) {
      expect(await survey(pipeline)).toMatchObject({
        assumedBy: { isOwn: false },
        restarted: null,
        restarts: null,
      })
    }
    expect((await survey(presetNamed('mean-propagation'))).assumedBy).toEqual({
      name: 'Mean propagation',
      isOwn: true,
    })
  })

  test("shows a cumulant chain's own values, in the network's order", async () => {
    const { key, assumedBy } = await survey(presetNamed('phase2-best'))
    expect(assumedBy).toEqual({ name: 'Cumulant chain', isOwn: true })
    for (let at = 0; at < width; at++) {
      const { assumed, mean, deviation } = surveyNeuron(key, 1, at)
      expect(Math.abs(assumed.mean - mean) + Math.abs(assumed.deviation - deviation)).toBeLessThan(0.05)
    }
  })

  test('names what is wrong with a request', async () => {
    await expect(survey(presetNamed('covariance'), { mlp: 1 })).rejects.toThrow('only 1 MLP')
    expect(() => surveyNeuron(kit.key, 0, width)).toThrow('no neuron 17')
    expect(() => surveyNeuron('gone', 0, 0)).toThrow('no longer kept')
  })
})
