import { expect, test } from 'vitest'
import { Generator } from '../random/generator'
import { bestScale, splitByLayer } from './error-split'
import { scoreMlp } from './mlp-score'
import { mean } from './statistics'

const random = Generator.fromSeed(4)
const width = 32
const truth = Float64Array.from({ length: width }, (_, at) => 1 + at / width)
const bill = { flops: 1, calls: 1, effectiveCompute: 1, multiplier: 0.1 }

/** `along` is luck that scales the whole layer, as deep layers' does, and `apart` each neuron's own. */
function drawsOf(repeats, { along = 0, apart = 0, scale = 1 }) {
  return Array.from({ length: repeats }, () => {
    const [shared, ...own] = random.standardNormal(width + 1, 'float64')
    return truth.map((value, at) => value * (scale + along * shared) + apart * own[at])
  })
}

function splitOf(mlps, repeats, errors) {
  const scores = Array.from({ length: mlps }, (_, key) =>
    scoreMlp(
      { key: `${key}`, name: '', bill, outcome: drawsOf(repeats, errors) },
      { means: truth, noiseFloors: [0] },
    ),
  )
  return splitByLayer(scores)?.[0]
}

const rate = (trial) => mean(Array.from({ length: 400 }, () => Number(trial())))

test('a known bias and variance are recovered, and one draw claims neither', () => {
  const { biasSquared, variance, luck } = splitOf(20, 12, { apart: 0.2, scale: 1.1 })
  expect(biasSquared / (0.01 * mean([...truth].map((value) => value ** 2)))).toBeCloseTo(1, 1)
  expect(variance / 0.04).toBeCloseTo(1, 1)
  expect(luck).toBeLessThan(biasSquared / 10)
  expect(splitOf(3, 1, { apart: 0.2 })).toBeUndefined()
})

test.each([
  [1, 2, { along: 0.1 }],
  [1, 4, { along: 0.1, apart: 0.05 }],
  [3, 4, { along: 0.1, apart: 0.05 }],
  [3, 4, { apart: 0.1 }],
])('on %d MLPs with %d repeats, the luck %o is rarely called a bias', (mlps, repeats, errors) => {
  const isBiased = ({ biasSquared, luck }) => biasSquared > luck
  expect(rate(() => isBiased(splitOf(mlps, repeats, errors)))).toBeLessThan(0.04)
  expect(rate(() => bestScale(truth, drawsOf(repeats, errors), 0) !== null)).toBeLessThan(0.04)
})

test("an error in proportion to the truth is all removed by one scale, unless the truth's noise could be all of it", () => {
  const draws = drawsOf(1, { scale: 1.25 })
  expect(bestScale(truth, draws, 1e-6)).toEqual({
    scale: expect.closeTo(0.8, 12),
    removed: expect.closeTo(1, 12),
  })
  expect(bestScale(truth, draws, 0.1)).toBeNull()
})
