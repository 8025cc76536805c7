import { expect, test } from 'vitest'
import { expectClose, outputOf, programOf } from '#test/backends'
import { referenceBackend } from '../../../../src-main/backends/reference'
import { constant, divide, log } from '../../../array'
import { normalPdf } from '../../normal-distribution'
import { edgeworthMoments, hermiteTable, tamed } from './edgeworth'

const one = (x) => constant([x], [1], 'float64')

/** The midpoint rule, with the kink of the ReLU on a cell's edge. */
function integral(f) {
  const step = 1e-3
  let total = 0
  for (let at = -20_000; at < 20_000; at++) total += f((at + 0.5) * step) * step
  return total
}

test.each([
  [0.7, 1.9, 0.3, 0.2],
  [-1.1, 0.6, -0.1, 0.15],
])('moments at mu %d, v %d, z3 %d, z4 %d are those of the Gram-Charlier density', async (mu, v, z3, z4) => {
  const density = (z) => {
    const x = (z - mu) / Math.sqrt(v)
    const series =
      1 + ((z3 / v ** 1.5) * (x ** 3 - 3 * x)) / 6 + ((z4 / v ** 2) * (x ** 4 - 6 * x ** 2 + 3)) / 24
    return (normalPdf(x) * series) / Math.sqrt(v)
  }
  const m = integral((z) => Math.max(z, 0) * density(z))
  const central = (p) => integral((z) => (Math.max(z, 0) - m) ** p * density(z))
  const gate = integral((z) => (z > 0 ? density(z) : 0))
  const program = programOf(() => {
    const { table } = hermiteTable({ mu: one(mu), v: one(v) })
    const { m, variance, k3h, k4h, d, e } = edgeworthMoments({ table, z3: one(z3), z4: one(z4) })
    return [m, variance, k3h, k4h, d, e]
  })
  const expected = [m, central(2), central(3), central(4) - 3 * central(2) ** 2, gate, density(0)]
  expectClose(await outputOf(referenceBackend, program), expected, 1e-6)
})

test('a diverged, infinite or undefined cumulant is dropped, and no other', async () => {
  const program = programOf(() => [
    tamed(constant([0.5, -9, 1e6])),
    tamed(divide(1, constant([0]))),
    tamed(log(constant([-1]))),
  ])
  expect([...(await outputOf(referenceBackend, program))]).toEqual([0.5, -9, 0, 0, 0])
})
