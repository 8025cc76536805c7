import { expect, test } from 'vitest'
import { Generator } from '#shared/random/generator'
import { comingWaves, emptyTally, piecesOf, pointsIn, truthOf, usualWorth, withWave } from './tally'

const samples = 1e6

/** A bake of one layer with unit variance, whose noise has this share in one direction, as in a deep network. */
function madeUpBake(width: number, share: number, random: Generator) {
  const shape = { width, depth: 1 }
  let tally = emptyTally(shape, [1])
  for (;;) {
    const [wave] = comingWaves(shape, tally, { samples })
    if (!wave) break
    const results = piecesOf(shape, wave).map(({ bases }) => {
      const deviation = (usualWorth(shape) * pointsIn(shape, bases)) ** -0.5
      const [common, ...own] = random.standardNormal(width + 1, 'float64')
      const means = own.map((draw) => deviation * (common * share ** 0.5 + draw * (1 - share) ** 0.5))
      return new Float32Array([...means, ...means.map(() => 1)])
    })
    tally = withWave(shape, tally, wave, results)
  }
  return { stated: truthOf(tally, false).noiseFloors[0], real: 1 / (usualWorth(shape) * tally.points) }
}

test.each([
  [16, 0.7],
  [16, 0.2],
  [260, 0.6],
])(
  'stopping at a low measurement does not bias the floor, at width %i with a share of %f',
  (width, share) => {
    const random = Generator.fromSeed(1)
    const bakes = Array.from({ length: 1000 }, () => madeUpBake(width, share, random))
    const total = (key) => bakes.reduce((sum, bake) => sum + bake[key], 0)
    expect(Math.abs(total('real') / total('stated') - 1)).toBeLessThan(0.04)
    expect(Math.max(...bakes.map(({ stated }) => stated))).toBeLessThanOrEqual(1 / samples)
  },
)
