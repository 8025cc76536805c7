import { expect, test } from 'vitest'
import { dot } from '#shared/contest/statistics'
import { Generator } from '#shared/random/generator'
import { Matrix, multiply } from '../../backends/host/matrix'
import { bestRidge, correctCurvature, dampedInverse, rankingOf, timesVector } from './quadratic'

const random = (rows, columns, seed) =>
  new Matrix(rows, columns, Generator.fromSeed(seed).standardNormal(rows * columns, 'float64'))
const jacobian = random(5, 40, 1)
const curvature = multiply(jacobian, jacobian, true)
const close = (values) => [...values].map((value) => expect.closeTo(value, 8))

test('with no ridge the inverse is exact, whatever the units, and an idle entry stays put', async () => {
  const units = [1e-6, 1, 1e6, 0, 1]
  const scaled = new Matrix(
    5,
    5,
    curvature.data.map((entry, at) => entry * units[at % 5] * units[Math.floor(at / 5)]),
  )
  const step = [1e6, -2, 3e-6, 0, 4]
  const found = timesVector(await dampedInverse(scaled, 0), timesVector(scaled, step))
  expect([...found].map((entry, at) => entry / (step[at] || 1))).toEqual(close([1, 1, 1, 0, 1]))
})

test("a ranking's changes are those of solving for each leading set alone", async () => {
  const slope = random(1, 5, 2).data
  const ranking = await rankingOf(curvature, slope, 0.1)
  for (const [place, { change }] of ranking.entries()) {
    const isKept = (at) => ranking.slice(0, place + 1).some(({ entry }) => entry === at)
    const part = curvature.data.map((entry, at) => (isKept(at % 5) && isKept(Math.floor(at / 5)) ? entry : 0))
    expect(change).toBeCloseTo(
      -dot(slope, timesVector(await dampedInverse(new Matrix(5, 5, part), 0.1), slope)),
      8,
    )
  }
  expect(ranking).toHaveLength(5)
})

test('the ridge is small where the MLPs agree, and large where their slopes are noise', async () => {
  const noise = random(30, 5, 3)
  const centred = noise.data.map((entry, at) => (at < 75 ? entry : -noise.data[at - 75]))
  const agreeing = centred.map((entry) => 10 + entry)
  expect(await bestRidge(curvature, new Matrix(30, 5, agreeing))).toBe(3e-3)
  expect(await bestRidge(curvature, new Matrix(30, 5, centred))).toBe(10)
})

test('a corrected curvature gives the change of slope that was seen', () => {
  const corrected = curvature.block(0, 5)
  const step = random(1, 5, 4).data
  const change = timesVector(curvature, step).map((entry, at) => 2 * entry + at)
  correctCurvature(corrected, step, change)
  expect([...timesVector(corrected, step)]).toEqual(close(change))
})
