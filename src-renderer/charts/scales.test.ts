import fc from 'fast-check'
import { expect, test } from 'vitest'
import { placeLabels } from './labels'
import { colourOf, runStyle } from './palette'
import { countScale, fractionAlong, linearScale, logScale, range, shorten, valueAlong } from './scales'

const seeded = { seed: 1, numRuns: 500 }

function expectUsable(scale, values) {
  for (const value of values) expect(Math.abs(fractionAlong(scale, value) - 0.5)).toBeLessThan(0.5 + 1e-6)
  expect(scale.ticks.length).toBeGreaterThanOrEqual(2)
  expect(scale.ticks.length).toBeLessThanOrEqual(10)
  expect(new Set(scale.ticks.map(({ label }) => label)).size).toBe(scale.ticks.length)
}

test('a log axis holds every positive value, and its ticks read as their values, from 1e-40 to 1e12', () => {
  const spans = fc.oneof(
    fc.integer({ min: 0, max: 30_000 }),
    fc.integer({ min: 0, max: 3000 }),
    fc.integer({ min: 0, max: 30 }),
  )
  fc.assert(
    fc.property(fc.integer({ min: -40_000, max: 12_000 }), spans, (from, span) => {
      const values = [10 ** (from / 1000), 10 ** ((from + span) / 1000)]
      const scale = logScale('', [0, -1, NaN, null, Infinity, ...values])
      expectUsable(scale, values)
      for (const { value, label } of scale.ticks) expect(Number(label)).toBe(value)
      expect(valueAlong(scale, fractionAlong(scale, values[0])) / values[0]).toBeCloseTo(1, 9)
    }),
    seeded,
  )
})

test('a linear axis holds every value, whatever their size', () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: 1 }),
      fc.integer({ min: -30, max: 5 }),
      (whole, power) => {
        const values = whole.map((value) => value * 10 ** power)
        expectUsable(linearScale('', values), values)
      },
    ),
    seeded,
  )
})

test('an axis with nothing to show still has ticks', () => {
  expectUsable(logScale('', [0, NaN]), [])
  expectUsable(linearScale('', []), [])
})

test('an axis of layers names the first and the last', () => {
  expect(countScale('', 32).ticks.map(({ value }) => value)).toEqual([1, 4, 8, 12, 16, 20, 24, 28, 32])
  expect(countScale('', 17).ticks.map(({ value }) => value)).toEqual([1, 4, 8, 12, 17])
  expect(countScale('', 1).ticks.map(({ value }) => value)).toEqual([1])
})

test('a shortened name is one line, with no half characters', () => {
  expect(shorten('a\n\u0001b')).toBe('a b')
  expect(shorten('😀'.repeat(9), 4)).toBe('😀😀😀…')
})

test('a shortened name keeps the exponent at its end, and cuts no number in two', () => {
  expect(shorten('blend.squaredBias=3.981e-5', 20)).toBe('blend.squar…3.981e-5')
  for (let length = 5; length <= 12; length++) expect(shorten('b² 3.981e-15, whitened', length)).toBe('b² …')
})

test('labels stay in the plot and off each other', () => {
  const labels = range(40).map((at) => ({
    at: [(at * 37) % 300, (at * 53) % 120],
    text: 'champion',
    side: 'right',
  }))
  const centres = placeLabels(labels, { left: 0, top: 0, width: 300, height: 120 }).map(
    ({ centre }) => centre,
  )
  expect(centres.length).toBeGreaterThan(5)
  for (const [index, [x, y]] of centres.entries()) {
    expect(x >= 24 && x <= 284 && y <= 120).toBe(true)
    expect(centres.slice(0, index).some(([a, b]) => Math.abs(a - x) < 48 && Math.abs(b - y) < 13)).toBe(false)
  }
})

test('fifty runs in a row all look different, and every colour reaches 3:1 in both themes', () => {
  const styles = range(50, 1).map(runStyle)
  expect(new Set(styles.map(({ ink, glyph }) => `${ink} ${glyph}`)).size).toBe(50)
  const luminance = (hex) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
      const channel = parseInt(hex.slice(1 + 2 * at, 3 + 2 * at), 16) / 255
      return sum + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4)
    }, 0.05)
  for (const theme of ['light', 'dark']) {
    for (const { ink } of styles) {
      const ratio = luminance(colourOf(ink, theme)) / luminance(colourOf('surface', theme))
      expect(Math.max(ratio, 1 / ratio)).toBeGreaterThan(3)
    }
  }
})
