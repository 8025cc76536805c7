/** The host's numerics against numpy and Python's own erfc. */
import { execFileSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { Generator } from '#shared/random/generator'
import { expectClose } from '#test/backends'
import { python } from '#test/tools'
import { eigh } from './eigh'
import { cholesky, solve } from './elimination'
import { qr } from './householder'
import { Matrix, multiply } from './matrix'
import { normalCdf } from '#shared/maths/normal-distribution'

const random = (rows: number, columns: number, seed = 0) =>
  new Matrix(
    rows,
    columns,
    new Float64Array(Generator.fromSeed(seed).standardNormal(rows * columns, 'float64')),
  )
const gram = (x: Matrix) => multiply(x.transposed(), x)

// Either side of the panel's width, and past two panels.
const SIZES = [1, 2, 5, 31, 32, 33, 75]
const POINTS = Array.from({ length: 921 }, (_, at) => at / 20 - 37)

const NUMPY = `
import json, math, sys, numpy as np
sizes, points = json.load(sys.stdin)
random = lambda rows, columns, seed=0: np.random.default_rng(seed).standard_normal((rows, columns))
def results(n):
    tall = random(2 * n, n)
    gram = tall.T @ tall
    both = gram, np.linalg.cholesky(gram), np.linalg.solve(random(n, n), random(n, 3, 1)), *np.linalg.qr(tall), np.linalg.eigh(gram)[0]
    return [x.ravel().tolist() for x in both]
print(json.dumps([[results(n) for n in sizes], [math.erfc(-x / math.sqrt(2)) / 2 for x in points]]))`

test('the product, the factorisations and the normal distribution agree with Python', async () => {
  const input = JSON.stringify([SIZES, POINTS])
  const [bySize, cdf] = JSON.parse(
    execFileSync(python, ['-c', NUMPY], { input, maxBuffer: 2 ** 26 }).toString(),
  )
  for (const [at, n] of SIZES.entries()) {
    const tall = random(2 * n, n)
    const square = gram(tall)
    const ours = [
      square,
      await cholesky(square, multiply),
      await solve(random(n, n), random(n, 3, 1), multiply),
      ...(await qr(tall, multiply)),
      (await eigh(square, multiply))[0],
    ]
    ours.forEach(({ data }, which) => expectClose(data, bySize[at][which], 1e-10))
  }
  // Far out, rounding x² alone moves the tail by x² units in the last place.
  POINTS.forEach((x, at) => expect(Math.abs(normalCdf(x) / cdf[at] - 1)).toBeLessThan(4e-16 * (2 + x * x)))
  expect([-Infinity, Infinity, NaN].map(normalCdf)).toEqual([0, 1, NaN])
})

describe.for([
  { name: 'a random matrix', a: gram(random(70, 70)) },
  { name: 'a matrix of low rank', a: gram(random(3, 70)) },
  { name: 'the identity', a: Matrix.identity(40) },
  { name: 'zeros', a: new Matrix(4, 4) },
  { name: 'a matrix of ones', a: new Matrix(40, 40, new Float64Array(1600).fill(1)) },
])('$name', ({ a }) => {
  const identity = Matrix.identity(a.rows).data

  test('has orthonormal eigenvectors that rebuild it', async () => {
    const [values, vectors] = await eigh(a, multiply)
    const scaled = new Matrix(
      a.rows,
      a.rows,
      vectors.data.map((x, at) => x * values.data[at % a.rows]),
    )
    expectClose(gram(vectors).data, identity, 1e-12)
    expectClose(multiply(scaled, vectors.transposed()).data, a.data, 1e-11)
  })

  test('has an orthonormal Q that rebuilds it', async () => {
    const [q, r] = await qr(a, multiply)
    expectClose(gram(q).data, identity, 1e-12)
    expectClose(multiply(q, r).data, a.data, 1e-11)
  })
})

test('cholesky and eigh read the lower triangle alone', async () => {
  const a = new Matrix(2, 2, Float64Array.of(4, NaN, 2, 4))
  expectClose((await cholesky(a, multiply)).data, [2, 0, 1, Math.sqrt(3)], 1e-15)
  expectClose((await eigh(a, multiply))[0].data, [2, 6], 1e-15)
})
