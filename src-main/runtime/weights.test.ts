import { expect, test } from 'vitest'
import { rootMlp } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { weightsOf, withWeights } from './weights'

const mlp = (seed: number) => rootMlp({ width: 5, depth: 2 }, String(seed))
const borrow = (seed: number) => withWeights(mlp(seed), async (weights) => weights)

test("an MLP's weights take the place of the last one's, unless those may still be read", async () => {
  const [first] = await borrow(1)
  const second = await borrow(2)
  expect(second[0]).toBe(first)
  expect(second).toEqual(generateWeights(mlp(2)))

  const kept = await weightsOf(mlp(2))
  await withWeights(mlp(3), async (weights) => {
    await borrow(4)
    expect(weights).toEqual(generateWeights(mlp(3)))
  })
  expect(kept).toEqual(generateWeights(mlp(2)))
})
