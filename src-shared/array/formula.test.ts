import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, soupOf, unlessRefused } from '#test/fuzz'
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
  ['has(u) ? u : missing', [1, 2]],
  ['u + (has(missing) ? missing : k) + has(G.missing)', [4, 5]],
  ['off(M) + M', [1, 4, 6, 4]],
  ['cs(M) - rs(M) + tr(M)', [6, 4]],
  ['u > 1 ? u : 0', [0, 2]],
  ['(u >= 1 && u < 2) * 7', [7, 0]],
  ['finite(1 / (u - 1)) ? u : -1', [-1, 2]],
  ['-u**2', [-1, -4]],
  ['+u ×\u00a02 − 1', [1, 3]],
  ['u == 2 ? u : 0', [0, 2]],
  ['k > 2 ? u : -u', [1, 2]],
])('%s', async ([text, expected]) => {
  expect(await valueOf((known) => formula(text, known))).toEqual(expected)
})

test('each equation sees the ones before it', async () => {
  expect(await valueOf((known) => equations(known, { a: 'u + 1', u: 'a * u' }).u)).toEqual([2, 6])
})

test.for([
  ['u + w', '"w" is not defined. The names here are u, M, k, G'],
  ['np.abs(u)', '"np" is not defined'],
  ['k(u + 1)', '"k" is not a function'],
  ['u * u.id', 'not defined on an array'],
  ['0 < u < 2', 'do not chain'],
  [' ', 'empty'],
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

/** A formula with only the brackets that the usual precedence needs, and its value for each entry of u. */
const { term } = fc.letrec((tie) => {
  const bracketed = ({ text, level }, least) => (level < least ? `(${text})` : text)
  const binary = (sign, level, apply) =>
    fc.tuple(tie('term'), tie('term')).map(([a, b]) => ({
      text: `${bracketed(a, level === 3 ? 4 : level)} ${sign} ${bracketed(b, level + 1)}`,
      level,
      at: (u) => Number(apply(a.at(u), b.at(u))),
    }))
  const unary = (write, level, least, apply) =>
    tie('term').map((a) => ({ text: write(bracketed(a, least)), level, at: (u) => apply(a.at(u)) }))
  return {
    term: fc.oneof(
      { maxDepth: 3 },
      fc
        .constantFrom('u', 'u', '0', '1', '2')
        .map((text) => ({ text, level: 9, at: (u) => (text === 'u' ? u : Number(text)) })),
      binary('||', 1, (a, b) => a !== 0 || b !== 0),
      binary('&&', 2, (a, b) => a !== 0 && b !== 0),
      binary('==', 3, (a, b) => a === b),
      binary('!=', 3, (a, b) => a !== b),
      binary('<', 3, (a, b) => a < b),
      binary('>=', 3, (a, b) => a >= b),
      binary('+', 4, (a, b) => a + b),
      binary('-', 4, (a, b) => a - b),
      binary('*', 5, (a, b) => a * b),
      unary(
        (a) => `-${a}`,
        6,
        6,
        (a) => -a,
      ),
      unary(
        (a) => `${a}^2`,
        7,
        8,
        (a) => a * a,
      ),
      unary(
        (a) => `max(${a}, 1)`,
        9,
        0,
        (a) => Math.max(a, 1),
      ),
    ),
  }
})

test('random formulas have the values of the arithmetic that they spell', async () => {
  await fc.assert(
    fc.asyncProperty(term, async ({ text, at }) => {
      expect(await valueOf((known) => formula(`u + (${text})`, known))).toEqual([1 + at(1), 2 + at(2)])
    }),
    seeded(300),
  )
})

test('any text gives an array or a message', async () => {
  const pieces = [
    ...'uuMkG012+-*/^@⊗↓<?:,.()[]"!; ',
    '==',
    '&&',
    '.T',
    'max(',
    'diag(',
    'cs(',
    'this',
    'true',
    '__proto__',
  ]
  await fc.assert(
    fc.asyncProperty(soupOf(pieces, 7), async (text) => {
      await unlessRefused(() => valueOf((known) => formula(text, known)))
    }),
    seeded(2000),
  )
})
