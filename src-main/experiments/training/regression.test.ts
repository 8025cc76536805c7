import { expect, test } from 'vitest'
import { dot } from '#shared/contest/statistics'
import { Generator } from '#shared/random/generator'
import { firstCaution, regress } from './regression'

const generator = Generator.fromSeed(3)

function gramOf(weights: number[], rows: number, noise: number): Float64Array {
  const side = weights.length + 1
  const gram = new Float64Array(side ** 2)
  for (let row = 0; row < rows; row++) {
    const x = generator.standardNormal(side, 'float64')
    x[side - 1] = dot(weights, x) + noise * x[side - 1]
    gram.forEach((_, at) => (gram[at] += x[Math.floor(at / side)] * x[at % side]))
  }
  return gram
}

async function worstMiss(truths: number[][], rows: number, noise: number): Promise<number> {
  const layers = truths.map((weights, row) => ({
    row,
    training: gramOf(weights, rows, noise),
    validation: gramOf(weights, 2000, noise),
  }))
  const { solution } = await regress(layers, [], firstCaution)
  return Math.max(
    ...solution.flatMap((weights, row) =>
      [...weights].map((weight, at) => Math.abs(weight - truths[row][at])),
    ),
  )
}

test("with no noise it finds each layer's own weights", async () => {
  const truths = [1, -2, 3].map((factor) => [1, 0.5, -1, 0].map((weight) => factor * weight))
  expect(await worstMiss(truths, 200, 0)).toBeLessThan(1e-3)
})

test('layers that are alike and have too few rows borrow from each other', async () => {
  const weights = Array.from({ length: 20 }, (_, at) => Math.sin(at))
  expect(await worstMiss(Array(12).fill(weights), 10, 0.1)).toBeLessThan(0.1)
})

test('where there is only noise it stays near 0', async () => {
  expect(await worstMiss([Array(20).fill(0)], 30, 1)).toBeLessThan(0.05)
})
