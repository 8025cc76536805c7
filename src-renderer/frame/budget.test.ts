import { expect, test } from 'vitest'
import { rounds } from '#shared/contest/rounds'
import { FREE_LENGTH, meterLength, zoneOf } from './budget'

function zoneAt(utilization, calls = 1, round = rounds.phase2) {
  const flops = utilization * round.flopBudget
  return zoneOf({ utilization, calls, flops, effectiveCompute: flops }, round)
}

test('the meter reaches its marks at exactly 10% and 100%', () => {
  expect([0, 0.05, 0.1, 1, 7].map(meterLength)).toEqual([0, FREE_LENGTH / 2, FREE_LENGTH, 1, 1])
  expect(meterLength(0.55)).toBeCloseTo((1 + FREE_LENGTH) / 2)
})

test('its words change where the rules do', () => {
  const zones = [0.1, 0.1001, 0.8, 1, 1.0001].map((share) => zoneAt(share).name)
  expect(zones).toEqual(['free', 'taxed', 'tight', 'tight', 'over'])
  expect(zoneAt(0.25).short).toContain('2.5×')
})

test('it warns of too many calls only in a round that caps unmetered time', () => {
  expect(zoneAt(0.05, 50_000)).toMatchObject({ name: 'over', short: expect.stringContaining('calls') })
  expect(zoneAt(0.05, 50_000, rounds.phase1).name).toBe('free')
})
