import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { rivals, sampleScores, verdictRate, type Draws } from '#test/calibration'
import { openBackend } from '../../src-main/backends/index'
import type { Run } from '../api/runs'
import { compare } from './comparison'
import { floorUncertainty } from './mlp-score'
import { pair } from './pairing'
import { rounds } from './rounds'
import { summarise } from './score'

function run(name: string, scores: number[], { floor = 0, multiplier = 0.1 } = {}): Run {
  const mlps = scores.map((score, index) => ({
    ...{ key: String(index), name: '', flops: 1, calls: 1, effectiveCompute: 1, multiplier, failure: null },
    layerMse: [score / multiplier + floor],
    drawMse: [score / multiplier + floor],
    layerFloor: [floor],
    layerVariance: null,
    uncertainty: floorUncertainty(floor),
  }))
  const score = summarise(rounds.phase1, mlps)
  return { id: name.charCodeAt(0), name, round: rounds.phase1, ...score, score } as unknown as Run
}

test('the verdict is one sentence, with the ratio of the mean scores', () => {
  const base = run('old', [4, 8, 6, 2])
  const better = pair(base, run('new', [2.1, 3.9, 3, 1]))!
  expect(better.ratio).toBeCloseTo(0.5, 12)
  expect(better.verdict).toBe('new is 2.0× better than old, 95% interval 1.9 to 2.1, on 4 MLPs.')
  expect(pair(base, run('new', [3, 9, 4, 2]))!.verdict).toMatch(
    /^Too close to call: about \d+ more MLPs would decide/,
  )
  expect(pair(base, run('new', [1]))).toMatchObject({ outcome: 'too-close', interval: null })
  expect(pair(base, base)!.outcome).toBe('same')
})

test('a gap from a score that the truth does not resolve is given no factor', () => {
  const unresolved = [-2, 3, -1, 2, -2, 1]
  const [low, high] = [unresolved, unresolved.map((score) => score + 5)]
  const pairing = pair(run('old', low, { floor: 100 }), run('new', high, { floor: 100 }))
  expect(pairing).toMatchObject({ outcome: 'worse', interval: null })
  expect(pairing.verdict).toBe('new is worse than old on 6 MLPs, by a factor that this truth cannot measure.')
})

test('winning on most MLPs does not make up for one disaster', () => {
  const scores = Array.from({ length: 50 }, (_, index) => 1 + index / 50)
  const pairing = pair(run('old', scores), run('new', scores.map((score) => score / 2).with(0, 1e4)))!
  expect(pairing.ratio).toBeGreaterThan(100)
  expect(pairing.outcome).not.toBe('better')
})

test('a failed MLP is said first, and is never too close to call', () => {
  const scores = Array.from({ length: 100 }, (_, index) => 1 + index / 50)
  const failing = (name: string, given: number[]) => {
    const made = run(name, given)
    made.score.mlps.at(-1)!.failure = { reason: 'time_exhausted', message: '' }
    return made
  }
  const [sound, broken] = [run('sound', scores), failing('broken', scores.with(-1, 2.4e6))]
  expect(pair(sound, broken)).toMatchObject({
    outcome: 'worse',
    verdict: expect.stringMatching(/^broken failed on 1 of 100 MLPs.* 12,\d+× worse/),
  })
  expect(pair(broken, sound)).toMatchObject({
    outcome: 'better',
    verdict: expect.stringMatching(/^broken failed/),
  })
  // Ahead in spite of it, failing where the other was not scored, or against another that fails.
  for (const other of [
    run(
      'poor',
      scores.map((score) => 1e6 * score),
    ),
    run('few', [5, 6, 7]),
    failing('too', scores),
  ])
    expect(pair(other, broken)).toMatchObject({
      outcome: 'failed',
      verdict: expect.stringMatching(/^\w+ failed on 1 of 100/),
    })
})

test("MLPs that chose a run's numbers give it no win, and are left out where enough others remain", () => {
  const tuned = (scores: number[], count: number) => {
    const made = run('tuned', scores)
    for (const mlp of made.score.mlps.slice(0, count)) mlp.fitted = true
    return made
  }
  const base = run('base', [4, 8, 6, 2, 4, 6])
  expect(pair(base, tuned([2, 4.1, 3], 3))!.outcome).toBe('fitted')
  expect(pair(tuned([2, 4.1, 3], 3), base)!.outcome).toBe('fitted')
  expect(pair(base, tuned([8, 16.1, 12], 3))!.outcome).toBe('worse')
  const { basis, pairings } = compare([base, tuned([0.1, 0.1, 0.1, 1, 2, 3], 3)])!
  expect([basis.leftOut, pairings[0].outcome, pairings[0].ratio]).toEqual([3, 'better', expect.closeTo(0.5)])
})

test('scores under the noise floor are not ranked against each other, but beat a clear error', () => {
  const tiny = (name: string, scores: number[]) => run(name, scores, { floor: 100 })
  expect(pair(tiny('a', [1, -2, 0.5]), tiny('b', [-1, 1, 0.2]))!.outcome).toBe('unresolved')
  expect(pair(tiny('a', [900, 1000, 950]), tiny('b', [-1, 1, -0.2]))).toMatchObject({
    outcome: 'better',
    ratio: null,
  })
})

test('swapping the sides mirrors the verdict, and the interval holds the ratio', () => {
  const score = fc.double({ min: 1e-9, max: 1e-5, noNaN: true })
  const mirror = { better: 'worse', worse: 'better' } as Record<string, string>
  fc.assert(
    fc.property(fc.array(fc.tuple(score, score), { minLength: 2, maxLength: 20 }), (pairs) => {
      const [a, b] = [0, 1].map((side) =>
        run(
          'ab'[side],
          pairs.map((scores) => scores[side]),
        ),
      )
      const { outcome, ratio, interval } = pair(a, b)!
      expect(pair(b, a)!.outcome).toBe(mirror[outcome] ?? outcome)
      if (interval)
        expect(interval[0] <= ratio! * (1 + 1e-9) && ratio! <= interval[1] * (1 + 1e-9)).toBe(true)
    }),
    { seed: 3 },
  )
})

test('the kill criteria need fresh MLPs, and a rival of no greater cost', () => {
  const steady = Array.from({ length: 13 }, (_, index) => 1 + index / 100)
  const states = (...runs: Run[]) => compare(runs)!.killTests.map(({ state }) => state)
  const halved = steady.map((score) => score / 2)
  expect(states(run('a', steady.with(12, 3)), run('b', halved))).toEqual([
    'killed',
    'killed',
    'survives',
    'survives',
  ])
  expect(states(run('a', steady.slice(0, 5)), run('b', halved, { multiplier: 0.5 })).slice(0, 2)).toEqual([
    'untested',
    'untested',
  ])
})

describe('plain sampling at 64×8, over seeded trials', () => {
  let draws: Draws[]
  beforeAll(async () => {
    draws = await sampleScores(await openBackend('cpu', { threads: 1 }), 48, 64)
  })

  const equals = Object.keys(rivals).filter((rival) => rival !== 'twice as bad')
  test.each(equals)('against %s, a winner is named in at most 1 trial of 20', (rival) => {
    for (const mlps of [3, 16]) expect(verdictRate(draws, rival, mlps, 1000)).toBeLessThanOrEqual(0.05)
  })

  test('a gap of 2× is found on 16 MLPs at least 80% of the time', () =>
    expect(verdictRate(draws, 'twice as bad', 16, 10_000)).toBeGreaterThan(0.8))
})
