import { expect, test } from 'vitest'
import { evaluate } from '../../src-main/backends'
import { asSymmetric, constant, diagonal } from '../array'
import { trace } from '../array/trace'
import { exactCovariance, meanRadius, mehlerCovariance, reluMoments } from './gaussian'

/** Cov(relu(z_0), relu(z_1)) for standardised means a and b, correlation r, and deviations 1 and `sigma`. */
async function pairCovariance(method, a, b, r, sigma = 1) {
  const program = trace({ width: 2, depth: 1 }, () => {
    const mu = constant([a, b * sigma], [2], 'float64')
    const C = asSymmetric(constant([1, r * sigma, r * sigma, sigma ** 2], [2, 2], 'float64'))
    const { G0, G1, G2 } = reluMoments({ mu, v: diagonal(C) })
    return { output: method({ mu, v: diagonal(C), C, G: [G0, G1, G2] }) }
  })
  return (await evaluate(program, { weights: [], seed: 0 }))[1]
}

const exact = (nodes) => (input) => exactCovariance({ ...input, nodes })

test.for([-0.99, -0.5, 0.1, 0.9, 0.99])(
  'at zero means and correlation %f the pair is the arc-cosine kernel',
  async (r) => {
    const kernel = (r * (Math.PI / 2 + Math.asin(r)) + Math.sqrt(1 - r * r) - 1) / (2 * Math.PI)
    expect(await pairCovariance(exact(20), 0, 0, r, 3)).toBeCloseTo(3 * kernel, 11)
  },
)

test('twenty nodes are good to 1e-10 up to a correlation of 0.99', async () => {
  expect(await pairCovariance(exact(20), 0.3, -0.5, 0.6)).toBeCloseTo(0.1382350526, 10)
  for (const [a, b, r] of [
    [0.3, -0.5, 0.99],
    [1, 1.3, 0.99],
    [0.1, 0, 0.99],
    [2, -1, 0.9],
    [0.4, 0.2, -0.99],
  ]) {
    expect(
      Math.abs((await pairCovariance(exact(20), a, b, r)) - (await pairCovariance(exact(64), a, b, r))),
    ).toBeLessThan(1e-10)
  }
})

test("Mehler's series converges to the integral", async () => {
  const series = (terms) =>
    pairCovariance((input) => mehlerCovariance({ ...input, terms }), 0.3, -0.5, 0.4, 2)
  const limit = await pairCovariance(exact(20), 0.3, -0.5, 0.4, 2)
  expect(Math.abs((await series(1)) - limit)).toBeGreaterThan(1e-2)
  expect(await series(20)).toBeCloseTo(limit, 10)
})

test('the mean radius is the ratio of gamma functions', () => {
  expect(meanRadius(2)).toBeCloseTo(Math.sqrt(Math.PI / 2), 14)
  expect(meanRadius(256) / 16).toBeCloseTo(0.9990239167, 10)
  expect(meanRadius(1024) / 32).toBeCloseTo(0.9997558892, 10)
})
