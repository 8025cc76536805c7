import { expect, test } from 'vitest'
import { sampleScores } from '#test/calibration'
import { decisionRate, type Match } from '#test/decisions'
import { openBackend } from '../backends/index'

// Deep, narrow networks have the most skewed scores.
const draws = await sampleScores(await openBackend('cpu', { threads: 1 }), 40, 12, 32)
const match: Match = { kinds: ['random', 'steady'], floor: 1e-6, ratio: 1, startMlps: 16 }

test('with no true gap, a winner is named at most 5% of the time, over all the looks', async () => {
  const { rate, looks } = await decisionRate(draws, match, 500)
  expect(rate).toBeLessThanOrEqual(0.05)
  expect(looks).toBeGreaterThan(5)
})

test('a gap of 2× is nearly always found', async () =>
  expect((await decisionRate(draws, { ...match, ratio: 2 }, 50)).rate).toBeGreaterThan(0.8))
