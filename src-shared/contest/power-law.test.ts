import { expect, test } from 'vitest'
import { powerLaw } from './power-law'

const along = (curve, spread = [0.99, 1, 1.01]) =>
  powerLaw([8, 16, 64, 128].map((size) => ({ size, values: spread.map((share) => share * curve(size)) })))

test('finds an exact law, and says when the points bend', () => {
  expect(along((size) => 3 * size ** -1.5)).toMatchObject({
    exponent: expect.closeTo(-1.5, 12),
    factor: expect.closeTo(3, 10),
    bends: false,
  })
  expect(along((size) => 1 / size + 0.05).bends).toBe(true)
  expect(along((size) => 1 / size + 0.05, [0.1, 1, 1.9]).bends).toBe(false)
})

test('has no interval from one MLP, none wider than a point from equal ones, and no law from one size', () => {
  expect(along((size) => size, [1])).toMatchObject({ interval: null, bends: false })
  expect(along((size) => size ** 2, [1, 1]).interval).toEqual([expect.closeTo(2, 12), expect.closeTo(2, 12)])
  expect(powerLaw([{ size: 8, values: [1, 2] }])).toBeNull()
})
