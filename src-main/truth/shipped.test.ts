import { expect, test } from 'vitest'
import { miniSeeds } from '#shared/contest/mini'
import { rounds } from '#shared/contest/rounds'
import { mlpKey, rootMlp, suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { firstLayerMeans, gapOverFloor } from '#test/truth'
import { shippedTally } from './shipped'
import { truthOf } from './tally'

const mini = (count: number) => miniSeeds.slice(0, count).map((seed) => rootMlp(rounds.phase2, seed))

test.each([
  ['warm-up', suiteMlps(rounds.warmup, '42', 8), 2e-8],
  ['Phase 1', suiteMlps(rounds.phase1, '42', 48), 1e-8],
  ['mini', mini(8), 5e-9],
])(
  'shipped %s truth has its floor, and its first layer is as near the closed form as it says',
  (_, mlps, floor) => {
    const ratios = mlps.map((mlp) => {
      const truth = truthOf(shippedTally(mlpKey(mlp))!, true)
      expect(truth.noiseFloors.at(-1)).toBeLessThanOrEqual(floor)
      return gapOverFloor(truth, 0, firstLayerMeans(generateWeights({ ...mlp, depth: 1 })[0]))
    })
    expect(Math.abs(ratios.reduce((total, ratio) => total + ratio) / ratios.length - 1)).toBeLessThan(0.1)
  },
)

test('mini rows 0 and 1 have the variances of the official dataset', () => {
  const [first, second] = mini(2).map((mlp) => truthOf(shippedTally(mlpKey(mlp))!, true).finalVariance)
  expect(first).toBeCloseTo(0.078676, 4)
  expect(second).toBeCloseTo(0.085988, 4)
})
