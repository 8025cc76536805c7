import { expect, test } from 'vitest'
import { evaluate } from '../../src-main/backends'
import { constant, eye, formula, transpose } from '../array'
import { trace } from '../array/trace'
import { meanRadius } from './gaussian'
import { basesTimes, walshHadamard } from './hadamard'
import { kerdockSigns } from './kerdock'

const run = (body) =>
  evaluate(
    trace({ width: 1, depth: 1 }, () => ({ output: body() })),
    { weights: [], seed: 0 },
  )
const signsOf = (n, count = n / 2) => constant(kerdockSigns(n, count), [count, n])

test("the fast transform is Sylvester's matrix", async () => {
  const parity = (bits) => [...bits.toString(2)].filter((bit) => bit === '1').length % 2
  const sylvester = Array.from({ length: 64 }, (_, at) => (parity((at >> 3) & at & 7) ? -1 : 1))
  expect([...(await run(() => walshHadamard({ x: eye(8) })))]).toEqual(sylvester)
})

test.for([
  [4, 2],
  [16, 8],
  [64, 32],
  [256, 128],
  [1024, 24],
  [4096, 6],
])('in %i dimensions any two of %i bases are unbiased', async ([n, count]) => {
  const signs = kerdockSigns(n, count)
  const products = []
  for (let u = 0; u < count; u++) {
    for (let v = 0; v < u; v++) for (let k = 0; k < n; k++) products.push(signs[u * n + k] * signs[v * n + k])
  }
  const spectrum = await run(() =>
    walshHadamard({ x: transpose(constant(products, [products.length / n, n])) }),
  )
  expect(spectrum.every((value) => Math.abs(value) === Math.sqrt(n))).toBe(true)
})

test('the third pattern in 256 dimensions starts as published', () => {
  const start = kerdockSigns(256, 3).slice(512, 544)
  expect(start.map((sign) => (sign > 0 ? '+' : '-')).join('')).toBe('++++----++++++++++----++++--++--')
})

test("the full set has the sphere's second and fourth moments", async () => {
  const n = 16
  const direction = Array.from({ length: n }, (_, k) => Math.sin(k + 1))
  const [second, fourth] = await Promise.all(
    [2, 4].map((p) =>
      run(() => {
        const W = constant(direction, [n, 1], 'float64')
        return formula('cs(x^p) / 144', { x: basesTimes({ signs: signsOf(n), W }), p })
      }),
    ),
  )
  const squaredLength = (Math.hypot(...direction) * meanRadius(n)) ** 2
  expect(second[0]).toBeCloseTo(squaredLength / n, 5)
  expect(fourth[0]).toBeCloseTo((3 * squaredLength ** 2) / (n * (n + 2)), 4)
})
