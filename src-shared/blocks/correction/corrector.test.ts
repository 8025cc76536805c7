import { expect, test } from 'vitest'
import { presetWith, resultsOf, withStep } from '#test/steps'
import { resolveRound, rounds } from '../../contest/rounds'
import { bill } from '../../meter/bill'
import { compile } from '../../pipeline/compile'

const round = resolveRound({ width: 24, depth: 5, flopBudget: 1e15 })
const hosts = [
  ['mean-propagation', 'means'],
  ['covariance', 'covariance'],
  ['exact-pairs', 'covariance'],
  ['k3', 'k3'],
  ['cumulant-chain', 'chain'],
  ['phase2-best', 'chain'],
]

test.each(hosts)('in %s it starts as the identity, after the block and inside it', async (name, host) => {
  const plain = (await resultsOf(compile(presetWith(name), round))).output
  for (const parameters of [{}, { place: 'inside' }, { size: 0, features: 'own' }]) {
    const { output } = await resultsOf(
      compile(withStep(presetWith(name), host, parameters, 'corrector'), round),
    )
    expect(Math.max(...output.map((mean, at) => Math.abs(mean - plain[at])))).toBeLessThan(1e-12)
  }
})

test("after phase2-best's chain it adds at most 2% to the FLOPs, and 1,200 calls", () => {
  const pipeline = presetWith('phase2-best')
  const [plain, corrected] = [pipeline, withStep(pipeline, 'chain', {}, 'corrector')].map((each) =>
    bill(compile(each, rounds.phase2), rounds.phase2),
  )
  expect(corrected.flops / plain.flops).toBeLessThan(1.02)
  expect(corrected.calls - plain.calls).toBeLessThanOrEqual(1200)
})

test('one that is kept to a shape costs nothing at any other', () => {
  const plain = presetWith('covariance')
  const flopsOf = (pipeline) => bill(compile(pipeline, round), round).flops
  const added = (only) => flopsOf(withStep(plain, 'covariance', only, 'corrector')) - flopsOf(plain)
  expect([{ width: 25 }, { width: 24, depth: 4 }, { depth: 6 }].map(added)).toEqual([0, 0, 0])
  expect(added({ width: 24, depth: 5 })).toBe(added({}))
})
