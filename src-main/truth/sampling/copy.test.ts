import { describe, expect, test, vi } from 'vitest'
import { rootMlp } from '#shared/contest/seeds'
import { mean, varianceOfMean } from '#shared/contest/statistics'
import { generateWeights } from '#shared/contest/weights'
import { Generator } from '#shared/random/generator'
import { findVulkanDriver } from '#test/tools'
import { openBackend, type Backend } from '../../backends'
import { copies } from './copy'
import { Rig } from './rig'
import { prepareSampler } from './sampler'
import { surveyOf } from './survey'
import { addInto, meanSquareOf, rowsOf } from './vectors'

const cpu = await openBackend('cpu', { threads: 1 })

describe.each([
  ['int8', 'cpu', 0.3, 400],
  ['float16', 'gpu', 0.99, 24],
] as const)('the %s copy', (method, backend, leastWorth, replicates) => {
  const mlp = rootMlp({ width: 21, depth: 5 }, '4')

  test.skipIf(backend === 'gpu' && !findVulkanDriver())(
    'is plainly biased alone and not once it is checked, on weights far outside its range',
    async () => {
      const weights = generateWeights(mlp).map((matrix) => matrix.map((weight) => 50 * weight))
      const rig = await Rig.prepare(await openBackend(backend, { threads: 1 }), mlp)
      const twoLevels = await prepareSampler(rig, mlp, weights, method)
      const exact = await prepareSampler(await Rig.prepare(cpu, mlp), mlp, weights, 'float32')
      const gaps: Record<'checked' | 'alone', number[][]> = { checked: [], alone: [] }
      const lastOf = (means: ArrayLike<number>) => Array.from(means).slice(-2 * mlp.width, -mlp.width)
      for (let replicate = 0; replicate < replicates; replicate++) {
        const piece = { wave: 0, replicate, firstBasis: 0, bases: 4 }
        const [wanted, got] = [await exact.sample(piece), await twoLevels.sample(piece)]
        const alone = await twoLevels.pilot.copy!.totals(0, 1024, 0)
        gaps.checked.push(lastOf(got.map((value, at) => value - wanted[at])))
        gaps.alone.push(lastOf(alone.map((total, at) => total / 2048 - wanted[at])))
        const squares = (means: Float32Array) => mean([...means.slice(-mlp.width)])
        expect(squares(got) / squares(wanted)).toBeCloseTo(1, 1)
      }
      // The squared mean gap over its variance, which is about 1 without bias.
      const biasOf = (rows: number[][]) => {
        const neurons = rows[0].map((_, neuron) => rows.map((row) => row[neuron]))
        return mean(neurons.map((gap) => mean(gap) ** 2)) / mean(neurons.map(varianceOfMean))
      }
      expect(biasOf(gaps.alone)).toBeGreaterThan(30)
      expect(biasOf(gaps.checked)).toBeLessThan(3)
      expect(twoLevels.pilot.worth).toBeGreaterThan(leastWorth)
    },
  )
})

test('the int8 variants together are far closer than one, at a width of no whole blocks', async () => {
  const mlp = rootMlp({ width: 150, depth: 12 }, '4')
  const weights = generateWeights(mlp)
  const rig = await Rig.prepare(cpu, mlp)
  const first = Generator.fromSeed(1).standardNormal(256 * mlp.width, 'float32')
  const survey = await surveyOf(rig, weights, first)
  const copy = (await copies.int8.open(rig, weights, survey))!
  await copy.setFirst(first)
  const lasts = [await copy.lastLayer(0), await copy.lastLayer(1), await copy.lastLayer(2)]
  const noiseOf = (some: Float32Array[]) =>
    mean(Array.from(survey.last, (exact, at) => (exact - mean(some.map((last) => last[at]))) ** 2)) /
    survey.variances.at(-1)!
  expect(noiseOf(lasts)).toBeLessThan(0.002)
  expect(noiseOf(lasts)).toBeLessThan(0.4 * noiseOf([lasts[1]]))

  // Across two bases, and with every layer's sums and the last one's squares.
  const [exact, totals] = [await rig.exactTotals(weights, first, 256, 768), await copy.totals(256, 768, 1)]
  rowsOf(exact, mlp.width).forEach((row, layer) => {
    const gaps = addInto(rowsOf(totals, mlp.width)[layer], row, -1)
    expect(meanSquareOf(gaps) / meanSquareOf(row)).toBeLessThan(1e-4)
  })
})

describe.skipIf(!findVulkanDriver())('on a GPU, the pilot', () => {
  const mlp = rootMlp({ width: 64, depth: 2 }, '4')

  /** Its choice where a point takes so many microseconds in each precision. With no `half`, there is none. */
  async function methodWith(microseconds: { exact: number; half?: number }, asked?: 'float16') {
    let now = 0
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now)
    const gpu = await openBackend('gpu')
    const openHalfNetwork: Backend['openHalfNetwork'] = async (request) => {
      const network = microseconds.half ? await gpu.openHalfNetwork!(request) : undefined
      if (network)
        vi.spyOn(network, 'totals').mockImplementation(async (points) => {
          now += (microseconds.half! * points.length) / request.dimension / 1000
          return new Float32Array()
        })
      return network
    }
    const rig = await Rig.prepare({ ...gpu, openHalfNetwork }, mlp)
    vi.spyOn(rig, 'exactTotals').mockImplementation(async (_weights, _first, from, to) => {
      now += (microseconds.exact * 2 * (to - from)) / 1000
      return rig.noTotals()
    })
    const preparing = prepareSampler(rig, mlp, generateWeights(mlp), asked)
    return (await preparing.finally(() => clock.mockRestore())).pilot.method
  }

  test('takes half precision only where the GPU has it, and it is faster with its checks', async () => {
    expect(await methodWith({ exact: 2, half: 1 })).toBe('float16')
    expect(await methodWith({ exact: 2, half: 1.99 })).toBe('float32')
    expect(await methodWith({ exact: 2 })).toBe('float32')
    await expect(methodWith({ exact: 2 }, 'float16')).rejects.toThrow('a GPU with half precision')
  })
})
