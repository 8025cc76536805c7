import { afterAll, describe, expect, test } from 'vitest'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { Generator } from '#shared/random/generator'
import { findVulkanDriver } from '#test/tools'
import { firstLayerMeans, gapOverFloor, truthOfWave } from '#test/truth'
import { openBackend } from '../../backends'
import { Design } from './design'
import { Rig } from './rig'
import { prepareRotator } from './rotation'
import { prepareSampler } from './sampler'
import { stirrerOf } from './stirrer'
import { meanOf } from './vectors'

const cpu = await openBackend('cpu', { threads: 1 })
afterAll(() => cpu.dispose())

const average = (values: number[]) => meanOf(Float64Array.from(values))
const dot = (a: ArrayLike<number>, b: ArrayLike<number>) =>
  Array.from(a).reduce((total, x, at) => total + x * b[at], 0)
const times = (row: number[], matrix: Float32Array) =>
  row.map((_, out) => row.reduce((total, x, input) => total + x * matrix[input * row.length + out], 0))

test.each([256, 1024])(
  'in %i dimensions, rows of one basis are orthogonal and rows of two are unbiased',
  (dimension) => {
    const design = new Design(dimension)
    const cosine = (a: number, b: number) =>
      Math.abs(dot(design.floats(a, 1), design.floats(b, 1))) / dimension
    for (let basis = 1; basis < dimension / 2; basis += 7) {
      expect(cosine(basis * dimension + 3, basis * dimension + 4 + basis)).toBe(0)
      expect(cosine(basis * dimension + basis, (basis >> 1) * dimension + 77)).toBe(dimension ** -0.5)
    }
  },
)

test('a rotation keeps lengths and angles, and its trace has the moments of the uniform law', async () => {
  const size = 128
  const rotator = await prepareRotator(cpu, size, size)
  const identity = Float32Array.from({ length: size * size }, (_, at) => Number(at % (size + 1) === 0))
  const generator = Generator.fromSeed(1)
  const traces: number[] = []
  for (let draw = 0; draw < 200; draw++) {
    const R = await rotator.rotate(identity, generator)
    const row = (index: number) => R.subarray((index % size) * size, ((index % size) + 1) * size)
    expect(dot(row(draw), row(draw))).toBeCloseTo(1, 5)
    expect(dot(row(draw), row(3 * draw + 1))).toBeCloseTo(0, 5)
    traces.push(dot(R, identity))
  }
  // Four standard errors each.
  expect(Math.abs(average(traces))).toBeLessThan(0.29)
  expect(Math.abs(average(traces.map((trace) => trace ** 2)) - 1)).toBeLessThan(0.4)
})

test('a stirred matrix keeps its columns’ lengths and angles, and two stirs share nothing', () => {
  const [dimension, width] = [256, 7]
  const generator = Generator.fromSeed(2)
  const matrix = generator.standardNormal(dimension * width, 'float32')
  const column = (of: Float32Array, index: number) => of.filter((_, at) => at % width === index)
  const stir = stirrerOf(matrix, width)
  const stirred = Array.from({ length: 100 }, () => stir(generator))
  for (let index = 0; index < width; index++)
    expect(dot(column(stirred[index], index), column(stirred[index], 6))).toBeCloseTo(
      dot(column(matrix, index), column(matrix, 6)),
      3,
    )
  const overlaps = stirred.slice(1).map((other) => dot(other, stirred[0]) / Math.sqrt(matrix.length))
  expect(Math.abs(average(overlaps))).toBeLessThan(0.4)
  expect(Math.abs(average(overlaps.map((overlap) => overlap ** 2)) - 1)).toBeLessThan(0.5)
})

describe.each(['float32', 'int8'] as const)('%s has no bias', (method) => {
  test('in a depth-2 network whose second layer never clips, where all means have a closed form', async () => {
    const ratios: number[][] = [[], []]
    const rig = await Rig.prepare(cpu, { width: 80, depth: 2 })
    for (const mlp of suiteMlps({ width: 80, depth: 2 }, '1', 4)) {
      const [first, second] = generateWeights(mlp)
      const weights = [first, second.map(Math.abs)]
      const sampler = await prepareSampler(rig, mlp, weights, method)
      const exact = [firstLayerMeans(first), times(firstLayerMeans(first), weights[1])]
      for (const index of [0, 1, 2, 3]) {
        const truth = await truthOfWave(sampler, mlp, { index, bases: 6 })
        exact.forEach((means, layer) => ratios[layer].push(gapOverFloor(truth, layer, means)))
      }
      await sampler.dispose()
    }
    // The second layer's noise lies in few directions, so its ratio is the less steady.
    expect(Math.abs(average(ratios[0]) - 1)).toBeLessThan(0.2)
    expect(Math.abs(Math.log2(average(ratios[1])))).toBeLessThan(1.2)
  })

  test('in a deep network that reads two inputs, whose means are integrals over a circle', async () => {
    const [mlp] = suiteMlps({ width: 48, depth: 6 }, '2', 1)
    const weights = generateWeights(mlp)
    weights[0].fill(0, 2 * mlp.width)
    const angles = 4096
    const exact = new Array<number>(mlp.width).fill(0)
    let meanSquare = 0
    for (let step = 0; step < angles; step++) {
      const angle = (2 * Math.PI * step) / angles
      let h = exact.map((_, at) => [Math.cos(angle), Math.sin(angle)][at] ?? 0)
      for (const matrix of weights) h = times(h, matrix).map((z) => Math.max(0, z))
      h.forEach((value, at) => (exact[at] += (value * Math.sqrt(Math.PI / 2)) / angles))
      meanSquare += (2 * dot(h, h)) / angles
    }
    const sampler = await prepareSampler(await Rig.prepare(cpu, mlp), mlp, weights, method)
    const ratios: number[] = []
    for (let index = 0; index < 12; index++) {
      const truth = await truthOfWave(sampler, mlp, { index, bases: 8 })
      ratios.push(gapOverFloor(truth, mlp.depth - 1, exact))
      expect(truth.finalVariance / ((meanSquare - dot(exact, exact)) / mlp.width)).toBeCloseTo(1, 1.5)
    }
    await sampler.dispose()
    expect(Math.abs(Math.log2(average(ratios)))).toBeLessThan(1.2)
  })
})

describe.each(['reference', 'gpu'] as const)('the %s back end', (name) => {
  test.skipIf(name === 'gpu' && !findVulkanDriver())('samples the same piece as the cpu one', async () => {
    const [mlp] = suiteMlps({ width: 20, depth: 3 }, '3', 1)
    const other = await openBackend(name)
    const pieces: Float32Array[] = []
    for (const backend of [cpu, other]) {
      const sampler = await prepareSampler(
        await Rig.prepare(backend, mlp),
        mlp,
        generateWeights(mlp),
        'float32',
      )
      pieces.push(await sampler.sample({ wave: 1, replicate: 2, firstBasis: 3, bases: 5 }))
      await sampler.dispose()
    }
    await other.dispose()
    expect(Math.max(...pieces[0].map((mean, at) => Math.abs(mean - pieces[1][at])))).toBeLessThan(2e-5)
  })
})
