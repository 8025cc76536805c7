import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { python } from '#test/tools'
import { Generator } from './generator'
import { seedSequence } from './seed-sequence'

const draws = {
  normal64: [(g, n) => g.standardNormal(n, 'float64'), 'g.standard_normal(n)'],
  normal32: [(g, n) => g.standardNormal(n, 'float32'), 'g.standard_normal(n, dtype="f4")'],
  uniform64: [(g, n) => g.random(n, 'float64'), 'g.random(n)'],
  uniform32: [(g, n) => g.random(n, 'float32'), 'g.random(n, dtype="f4")'],
  integers: [(g, n) => g.integers(-3, n, 7), 'g.integers(-3, n, 7)'],
  permutation: [(g, n) => g.permutation(n), 'g.permutation(n)'],
} satisfies Record<string, [(g: Generator, n: number) => ArrayLike<number>, string]>

const cases = fc.sample(
  fc.record({
    seed: fc.oneof(fc.bigInt(0n, 100n), fc.bigInt(0n, 2n ** 64n), fc.bigInt(0n, 2n ** 200n)).map(String),
    path: fc.array(fc.nat(), { maxLength: 3 }),
    calls: fc.array(
      fc.tuple(fc.constantFrom(...(Object.keys(draws) as (keyof typeof draws)[])), fc.nat(3000)),
      { minLength: 1 },
    ),
  }),
  { seed: 1, numRuns: 60 },
)

test('any sequence of draws equals numpy’s, also when the state is copied between them', () => {
  const script = `
import json, sys, numpy as np
def run(case):
    g = np.random.default_rng(np.random.SeedSequence(int(case["seed"]), spawn_key=case["path"]))
    draws = {${Object.entries(draws).map(([name, [, code]]) => `"${name}": lambda n: ${code}`)}}
    return [draws[name](n).tolist() for name, n in case["calls"]]
print(json.dumps([run(case) for case in json.load(sys.stdin)]))`
  const expected: number[][][] = JSON.parse(
    execFileSync(python, ['-c', script], {
      input: JSON.stringify(cases),
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    }),
  )
  let tailDraws = 0
  cases.forEach(({ seed, path, calls }, index) => {
    let generator = Generator.fromSeed(seedSequence(seed, path))
    calls.forEach(([name, count], call) => {
      const ours = Array.from(draws[name][0](generator, count))
      const theirs = expected[index][call]
      // Past 3.65 numpy calls the C library's log1p, whose last bit varies by platform.
      const isTail = (value: number) => name.startsWith('normal') && Math.abs(value) > 3.65
      const lastBit = name === 'normal32' ? 5e-7 : 1e-15
      tailDraws += theirs.filter(isTail).length
      expect(ours).toHaveLength(theirs.length)
      expect(
        ours.filter((value, at) => !(Math.abs(value - theirs[at]) <= (isTail(value) ? lastBit : 0))),
      ).toEqual([])
      if (call % 2) generator = new Generator(JSON.parse(JSON.stringify(generator.state)))
    })
  })
  expect(tailDraws).toBeGreaterThan(10)
})
