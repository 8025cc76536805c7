import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { networkMethods } from '#shared/api/network'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { meanRadius } from '#shared/maths/gaussian'
import { presetNamed } from '#shared/pipeline/presets/index'
import { Generator } from '#shared/random/generator'
import { openBackend } from '../../backends/index'
import { createServices } from '../../runtime/services'
import { addBatch, histogramOf, histogramsFor } from './histogram'
import { sampleValues } from './sample'
import { layerOf, surveyNetwork, surveyNeuron } from './survey'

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

test('a histogram of exponential draws has their shares, far from zero too', () => {
  const count = 400_000
  const z = Float64Array.from(
    { length: count },
    (_, at) => 1000 - Math.log((((at * 7919) % count) + 0.5) / count),
  )
  const histograms = histogramsFor(z.subarray(0, 500), 1)
  addBatch(histograms, z.subarray(0, 500))
  addBatch(histograms, z.subarray(500))
  const { firstBin, binWidth, shares } = histogramOf(histograms, 0)
  const beyond = (value) => Math.min(1, Math.exp(1000 - value))
  shares.forEach((share, bin) => {
    const from = (firstBin + bin) * binWidth
    expect(share).toBeCloseTo(beyond(from) - beyond(from + binWidth), 4)
  })
})

test('sampled values are those of the rows that were sampled', async () => {
  const batches = []
  const onRows = (z, layer) => layer === depth - 1 && batches.push(z)
  const pairs = { preCovariance: [depth], covariance: [depth] }
  const layers = await sampleValues(await openBackend('cpu'), {
    mlp,
    samples: 1024,
    stream: 1,
    pairs,
    onRows,
  })
  const z = neurons.map((at) => batches.flatMap((batch) => [...batch.subarray(512 * at, 512 * (at + 1))]))
  const h = z.map((row) => row.map((value) => Math.max(0, value)))
  const centred = (row, centre = mean(row)) => row.map((value) => value - centre)
  const moment = (row, power) => mean(centred(row).map((value) => value ** power))
  const covariance = (rows) =>
    rows
      .map((row) => centred(row))
      .flatMap((a, _, all) => all.map((b) => mean(a.map((value, at) => value * b[at]))))
  const expected = {
    ...{ preMean: z.map(mean), mean: h.map(mean), preCovariance: covariance(z), covariance: covariance(h) },
    preVariance: z.map((row) => moment(row, 2)),
    variance: h.map((row) => moment(row, 2)),
    skew: z.map((row) => moment(row, 3) / moment(row, 2) ** 1.5),
    kurtosis: z.map((row) => moment(row, 4) / moment(row, 2) ** 2 - 3),
    gate: z.map((row) => mean(row.map((value) => Number(value > 0)))),
  }
  for (const [name, values] of Object.entries(expected))
    expect([...layers.at(-1)[name]], name).toEqual(values.map((value) => expect.closeTo(value, 4)))
})

test('neurons are dead, always on or at the kink by how often they fire', () => {
  const gate = Float64Array.of(0, 0.0005, 1, 0.98)
  const layer = layerOf({ gate, skew: gate, kurtosis: gate, mean: gate, variance: gate })
  expect(layer).toMatchObject({ dead: 2, alwaysOn: 1, kink: 1 })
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

  test('says whose Gaussians it shows, for a pipeline with no chain or with a problem too', async () => {
    const broken = { ...presetNamed('covariance'), blocks: presetNamed('covariance').blocks.slice(1) }
    for (const pipeline of [presetNamed('monte-carlo'), broken, { ...broken, blocks: [], output: '' }]) {
      expect(await survey(pipeline)).toMatchObject({
        assumedBy: { isOwn: false },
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
