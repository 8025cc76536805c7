import { describe, expect, test } from 'vitest'
import { coverage } from '#test/calibration'
import { Generator } from '../random/generator'
import { limitFailure, nonFiniteFailure, scoreMlp, type Reference } from './mlp-score'
import { rounds } from './rounds'
import { summarise } from './score'
import { mean, studentQuantile } from './statistics'

const round = { ...rounds.phase1, width: 2, depth: 2, flopBudget: 1000 }
const truth = { means: new Float64Array([1, 2, 3, 4]), noiseFloors: [0, 0.01] }
const attempt = (outcome: number[][], share: number) => ({
  key: String(share),
  name: `MLP at ${share}`,
  bill: { flops: 1000 * share, calls: 0, effectiveCompute: 1000 * share, multiplier: Math.max(0.1, share) },
  outcome: outcome.map((values) => new Float32Array(values)),
})

test("a suite's score is the mean of its MLPs' products", () => {
  const mlps = [attempt([[1, 2, 4, 5]], 0.01), attempt([[3, 2, 3, 7]], 0.5)].map((one) =>
    scoreMlp(one, truth),
  )
  const score = summarise(round, mlps)
  expect(score.layers.official).toEqual([1, 2.75])
  expect(score.officialScore).toBeCloseTo((1 * 0.1 + 4.5 * 0.5) / 2, 12)
  expect(score.correctedScore).toBeCloseTo((0.99 * 0.1 + 4.49 * 0.5) / 2, 12)
  expect(score).toMatchObject({ utilization: 0.255, multiplier: 0.3, resolved: true, notices: [] })
})

test('a NaN in any layer scores as zeros with no discount, and the notice says why', () => {
  const score = summarise(round, [scoreMlp(attempt([[NaN, 2, 3, 4]], 0.01), truth)])
  expect(score).toMatchObject({ officialScore: 12.5, multiplier: 1, failedMlps: 1 })
  expect(score.notices[0].message).toContain('NaN in layer 1')
})

test('a float64 prediction fails where float32 cannot hold it', () =>
  expect(nonFiniteFailure(Float64Array.of(1, 1, 1e39, 1), 2)?.message).toBe(
    'it predicts Infinity in layer 2',
  ))

test('an error below the noise floor is called unresolved', () => {
  const score = summarise(round, [scoreMlp(attempt([[1, 2, 3.05, 4]], 0.1), truth)])
  expect([score.resolved, score.interval[0], score.notices[0].kind]).toEqual([false, 0, 'unresolved'])
})

test('two unlike draws give a wide interval, but no wider than luck can explain', () => {
  const mlps = [3.2, 30].map((mean) => scoreMlp(attempt([[1, 2, mean, 4]], 0.1), truth))
  const { officialScore, interval } = summarise(round, mlps, true)
  expect(interval[1] / officialScore).toBeCloseTo(1001, 0)
})

test('limits are strict, and checked in the order of the harness', () => {
  const reason = (flops: number, calls: number, name: 'phase1' | 'phase2') =>
    limitFailure(
      { flops, calls, effectiveCompute: flops + calls * 11e-6 * rounds[name].lambdaFlopsPerSecond },
      rounds[name],
    )?.reason
  expect(reason(2 ** 41, 36_000, 'phase2')).toBeUndefined()
  expect(reason(2 ** 41 + 1, 40_000, 'phase2')).toBe('budget_exhausted')
  expect(reason(1, 40_000, 'phase2')).toBe('residual_wall_time_exhausted')
  expect(reason(272e9, 1, 'phase1')).toBe('combined_budget_exhausted')
})

test("Student's quantiles match the tables", () => {
  expect([2, 15, Infinity].map((freedom) => studentQuantile(freedom).toFixed(3))).toEqual([
    '4.303',
    '2.131',
    '1.960',
  ])
  expect(studentQuantile(2, 0.001)).toBeCloseTo(31.599, 2)
})

describe('with Gaussian truths whose noise lies mostly in one direction', () => {
  const random = Generator.fromSeed(5)
  const spreads = [4, 1, 1, 1, 1, 1, 1, 1]
  function noisyTruth(): Reference {
    const groups = spreads.map(() =>
      (random.standardNormal(8, 'float64') as Float64Array).map((z, at) => z * spreads[at]),
    )
    const means = groups[0].map((_, at) => mean(groups.map((group) => group[at])))
    const floor = mean(groups.flatMap((group) => [...group].map((value, at) => (value - means[at]) ** 2))) / 7
    return { means, groups, noiseFloors: [floor] }
  }
  const banks = [1, 2, 3].map(() => Array.from({ length: 2000 }, noisyTruth))

  test.each([
    [1000, 0],
    [10, 0],
    [100, 10],
  ])(
    'the interval covers 93% to 97% of the time, at %d times the floor with %d repeats',
    (error, repeats) => {
      const covered = coverage(banks, error, repeats)
      expect(covered).toBeGreaterThan(0.93)
      expect(covered).toBeLessThan(0.97)
    },
  )
})
