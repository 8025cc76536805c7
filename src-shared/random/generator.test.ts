import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { python } from '#test/tools'
import { Generator } from './generator'
import { seedSequence } from './seed-sequence'

const cases = fc.sample(
  fc.record({
    seed: fc.oneof(fc.bigInt(0n, 100n), fc.bigInt(0n, 2n ** 64n), fc.bigInt(0n, 2n ** 200n)).map(String),
    path: fc.array(fc.nat(), { maxLength: 3 }),
    calls: fc.array(fc.tuple(fc.constantFrom('float32' as const, 'float64' as const), fc.nat(3000)), {
      minLength: 1,
    }),
  }),
  { seed: 1, numRuns: 60 },
)

test('any sequence of draws equals numpy’s, also when the state is copied between them', () => {
  const script = `
import json, sys, numpy as np
def run(case):
    g = np.random.default_rng(np.random.SeedSequence(int(case["seed"]), spawn_key=case["path"]))
    return [g.standard_normal(n, dtype=dtype).tolist() for dtype, n in case["calls"]]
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
    calls.forEach(([dtype, count], call) => {
      const ours = Array.from(generator.standardNormal(count, dtype))
      const theirs = expected[index][call]
      // Past 3.65 numpy calls the C library's log1p, whose last bit varies by platform.
      const isTail = (value: number) => Math.abs(value) > 3.65
      const lastBit = dtype === 'float32' ? 5e-7 : 1e-15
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

test('a permutation equals numpy’s', () => {
  expect([...Generator.fromSeed(3).permutation(9)]).toEqual([7, 0, 2, 1, 4, 6, 5, 3, 8])
})
