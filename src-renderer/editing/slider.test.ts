import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { sliderFor } from './slider'

test("every slider gives only values that its block accepts, in order, and finds each one's place again", () => {
  let count = 0
  for (const { declaration, schema } of builtInBlocks.values()) {
    for (const parameter of declaration.parameters) {
      const slider = sliderFor(parameter)
      if (!slider) continue
      count++
      const values = Array.from({ length: slider.steps + 1 }, (_, position) => slider.valueAt(position))
      const name = `${declaration.type}.${parameter.name}`
      expect(
        values.filter((value) => !schema.safeParse({ [parameter.name]: value }).success),
        name,
      ).toEqual([])
      expect(values, name).toEqual(values.toSorted((a, b) => a - b))
      expect(
        values.map((value) => slider.valueAt(slider.positionOf(value))),
        name,
      ).toEqual(values)
    }
  }
  expect(count).toBeGreaterThan(4)
})

test('a log slider is even in ratios and lands on round numbers', () => {
  const slider = sliderFor({ kind: 'integer', scale: 'log', range: [100, 1_000_000] })
  expect([0, 100, 200, 250, 400].map(slider.valueAt)).toEqual([100, 1000, 10_000, 31_600, 1_000_000])
})

test('a number with no bounds has no slider', () => {
  expect(sliderFor({ kind: 'number', minimum: 0 })).toBeUndefined()
})
