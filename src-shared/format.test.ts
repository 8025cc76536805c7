import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as f from './format'

const finite = fc.double({ noNaN: true, noDefaultInfinity: true, min: -1e300, max: 1e300 })

test('no nonzero value prints as zero, and what is printed reads back', () => {
  fc.assert(
    fc.property(finite, (value) => {
      fc.pre(Math.abs(value) > 1e-300)
      expect(f.parseNumber(f.formatScientific(value))! / value).toBeCloseTo(1, 1)
      expect(f.parseNumber(f.formatNumber(value, 17))).toBe(value)
    }),
    { seed: 1 },
  )
})

test.each([
  [f.formatScientific(3.1415e-7), '3.14e-7'],
  [f.formatScientific(515e9), '5.15e11'],
  [f.formatScientific(NaN), '–'],
  [f.formatInterval([1.5212e-2, 1.5248e-2]), '1.521e-2 to 1.525e-2'],
  [f.formatInterval([1.04812, 1.04838], f.formatFactor), '1.0481 to 1.0484'],
  [f.formatInterval([1.0500112, 1.0500113], f.formatFactor), '1.05 to 1.05'],
  [f.formatInterval([0.2341, 0.2342], f.formatPercent), '23.4% to 23.4%'],
  [f.formatInteger(51709240799), '51,709,240,799'],
  [f.formatNumber(0.00004), '4e-5'],
  [f.formatPercent(0.234), '23.4%'],
  [f.formatPercent(1e-5), '<0.1%'],
  [f.formatPercent(1.0001), '>100%'],
  [f.formatPercent(0.9999), '99.9%'],
  [f.formatRatio(1 / 2.3), '2.3× lower'],
  [f.formatRatio(1.004), '1.004× higher'],
  [f.formatSeconds(240), '4 min'],
  [f.formatBytes(999_999), '1 MB'],
])('%s', (shown, expected) => expect(shown).toBe(expected))

test('numbers are read as people type them', () => {
  const texts = ['1e6', '2^20', '2**41', ' 2,560,000 ', '1_000', '9.8%', '−3', '.5', '-2^2']
  expect(texts.map(f.parseNumber)).toEqual([1e6, 2 ** 20, 2 ** 41, 2_560_000, 1000, 0.098, -3, 0.5, -4])
  for (const text of ['', '0,992', '1,5', '0x10', '1e999', 'NaN', '3 MLPs'])
    expect(f.parseNumber(text)).toBeNull()
})
