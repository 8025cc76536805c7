import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, soupOf, unlessRefused } from '#test/fuzz'
import { parseNumber } from './format'
import { parseValues } from './values'

test('sweep values are lists or ranges', () => {
  expect(parseValues('1e3, 2^11,True,exact')).toEqual([1000, 2048, true, 'exact'])
  expect(parseValues('max(a, 0), layer < depth ? a : b')).toEqual(['max(a, 0)', 'layer < depth ? a : b'])
  for (const list of ['64,128,256', '400,200,100', '1,2,3,4', '3,1,2', '1, 500, 2, 500', '2000,1000,4000'])
    expect(parseValues(list)).toEqual(list.split(',').map(Number))
  expect(parseValues('0.98:1:3')).toEqual([0.98, 0.99, 1])
  expect(parseValues('1e-6:1e-4:3:log')).toEqual([1e-6, 1e-5, 1e-4])
  expect(parseValues('1:3:9', true)).toEqual([1, 2, 3])
})

test.each([
  ['0.98:1:0.01', /count of points/],
  ['0:1:5:log', /positive/],
  ['2,000,4,000', /cannot be in a number/],
  ['1,500,2,500', /cannot be in a number/],
  ['750,1,250', /cannot be in a number/],
  ['1,250, 3,500', /cannot be in a number/],
  ['0,5,0,75', /cannot be in a number/],
  ['1,2, 3,4', /cannot be in a number/],
  ['0,05,0,1', /cannot be in a number/],
])('%s is refused', (text, message) => expect(() => parseValues(text)).toThrow(message))

const pieces = [...'0019.,:-e^% _(', '1e300', '1e-300', '**', ':log']

test('any text gives values or a message, and a range stays between its ends', async () => {
  const range = fc.tuple(soupOf(pieces, 2), soupOf(pieces, 2), fc.constantFrom('5', '5:log'))
  const texts = fc.oneof(
    soupOf(pieces),
    range.map((parts) => parts.join(':')),
  )
  await fc.assert(
    fc.asyncProperty(texts, async (text) => {
      const values = await unlessRefused(() => parseValues(text))
      if (!values || !text.includes(':')) return
      const [low, high] = text
        .split(':', 2)
        .map(parseNumber)
        .sort((a, b) => a - b)
      for (const value of values) {
        expect(value).toBeGreaterThanOrEqual(low - 1e-11 * Math.abs(low))
        expect(value).toBeLessThanOrEqual(high + 1e-11 * Math.abs(high))
      }
    }),
    seeded(1000),
  )
})

test('a plain number that is read at all is read as JavaScript reads it', () => {
  fc.assert(
    fc.property(soupOf([...'00195.-+e ']), (text) => {
      const value = parseNumber(text)
      if (value !== null) expect(value).toBe(Number(text.replaceAll(' ', '')))
      else if (text.trim()) expect(Number.isFinite(Number(text))).toBe(false)
    }),
    seeded(1000),
  )
})
