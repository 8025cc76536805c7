import { expect, test } from 'vitest'
import { priceList } from './price-list'

test("the list gives the starter kit's published prices, and only views are free", () => {
  const lines = Object.fromEntries(priceList(1024).map((line) => [line.operation, line]))
  expect(lines.sandwich).toMatchObject({ float32: 4_292_870_144, symmetric: 3_220_700_672 })
  expect(lines.asSymmetric).toMatchObject({ float32: 7_340_031, symmetric: 0 })
  expect(lines.add).toMatchObject({ float32: 1024 ** 2, symmetric: 512 * 1025, float64: 2 * 1024 ** 2 })
  const free = priceList(2).filter(({ float32, float64 }) => !float32 || !float64)
  expect(free.map(({ operation }) => operation)).toEqual([
    'diagonal',
    'transpose',
    'slice',
    'select',
    'expand',
    'weights',
  ])
})
