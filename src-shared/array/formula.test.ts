import { expect, test } from 'vitest'
import { evaluate } from '../../src-main/backends'
import { constant, equations, formula } from '.'
import { trace } from './trace'

const scope = () => ({
  u: constant([1, 2]),
  M: constant([1, 2, 3, 4], [2, 2]),
  k: 3,
  G: [0, constant([5, 6])],
})
const traced = (body) => trace({ width: 2, depth: 1 }, () => ({ output: body(scope()) }))
const valueOf = async (body) => [...(await evaluate(traced(body), { weights: [], seed: 0 }))]

test.for([
  ['-u^2', [-1, -4]],
  ['(-u)^2', [1, 4]],
  ['2^3^2 * u', [512, 1024]],
  ['u^-1 + u^k', [2, 8.5]],
  ['u - u - u', [-1, -2]],
  ['u↓ * M', [1, 2, 6, 8]],
  ['(u + 1)↓ * M', [2, 4, 9, 12]],
  ['u * M', [1, 4, 3, 8]],
  ['M.T @ u', [7, 10]],
  ['(M * 2).T @ u', [14, 20]],
  ['u ⊗ G[k - 2] + 1', [6, 7, 11, 13]],
  ['off(M) + M', [1, 4, 6, 4]],
  ['cs(M) - rs(M) + tr(M)', [6, 4]],
  ['u > 1 ? u : 0', [0, 2]],
  ['(u >= 1 && u < 2) * 7', [7, 0]],
  ['finite(1 / (u - 1)) ? u : -1', [-1, 2]],
])('%s', async ([text, expected]) => {
  expect(await valueOf((known) => formula(text, known))).toEqual(expected)
})

test('each equation sees the ones before it', async () => {
  expect(await valueOf((known) => equations(known, { a: 'u + 1', u: 'a * u' }).u)).toEqual([2, 6])
})

test.for([
  ['u + w', '"w" is not defined'],
  ['u.constructor', '"constructor" is not defined'],
  ['toString(u)', '"toString" is not defined'],
  ['u M', 'operator missing'],
  ['u % 2', '"%" is not an operator'],
  ['max(u)', 'max takes 2 arguments'],
  ['u^0.3', 'multiple of 0.5'],
  ['u^u', 'exponent must be a plain number'],
  ['u ⊗ M', 'outer needs a vector, but got (2) and (2, 2)'],
  ['(u + 1', 'Unclosed ('],
  ['"text" + u', 'an array is needed'],
  ['1 + 2', 'an array is needed where there is 3'],
])('%s is refused with its cause', ([text, cause]) => {
  expect(() => traced((known) => formula(text, known))).toThrow(cause)
})
