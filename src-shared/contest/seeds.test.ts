import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { python } from '#test/tools'
import { keyedEstimatorSeed } from './keyed-seed'
import { miniSeeds } from './mini'
import { resolveRound, rounds } from './rounds'
import { mlpKey, parseSeed, rootMlp, suiteMlps, type Mlp } from './seeds'
import { generateWeights } from './weights'

const hashOf = (mlp: Mlp) =>
  generateWeights(mlp)
    .reduce((hash, layer) => hash.update(layer), createHash('sha256'))
    .digest('hex')

test('the Phase 1 MLPs of seed 42 are the harness’s', () => {
  expect(suiteMlps(rounds.phase1, '42', 3).map((mlp) => [mlp.seed, hashOf(mlp).slice(0, 16)])).toEqual([
    ['233227757', '5332d84aaba00630'],
    ['1206282609', '1ef3d51df8d8205a'],
    ['877132087', '31c60eec1dbadbff'],
  ])
})

test('the first rows of mini have the published weights', () => {
  expect(new Set(miniSeeds).size).toBe(100)
  expect(
    miniSeeds
      .slice(0, 2)
      .map((seed) => rootMlp(rounds.phase2, seed))
      .map((mlp) => [mlp.seed, hashOf(mlp)]),
  ).toEqual([
    ['3909487726', 'd524e662eca3d117e9ba164fc3ae51a790dd675c585914a895ec69725fd880d0'],
    ['2558783438', '41f9a2a1d715abfc9f0ca535b515fb0aa0ae0edda0f022b3f76d61abfc69ae54'],
  ])
})

test('rounds, odd shapes and keyed seeds agree with the installed harness', () => {
  const seeds = ['0', '4294967296', '9223372036854775807']
  const script = `
import hashlib, json, numpy as np
from whestbench import budget, generation, seeds
def row(seed):
    weights, _, estimator = seeds.derive_seed_streams(seed)
    mlp = generation.sample_mlp(37, 3, np.random.default_rng(weights))
    digest = hashlib.sha256(b"".join(np.asarray(w).tobytes() for w in mlp.weights)).hexdigest()
    return [digest, str(estimator), str(seeds.derive_estimator_seed_v4(seed, salt=bytes(range(32))))]
rules = [[r.width, r.depth, r.flop_budget, r.lambda_flops_per_second, r.residual_wall_time_limit_s, r.wall_time_limit_s]
         for r in budget.ROUNDS.values()]
print(json.dumps({"rows": [row(seed) for seed in [${seeds}]], "rules": rules}))`
  const salt = Uint8Array.from({ length: 32 }, (_, at) => at)
  expect({
    rows: seeds.map((seed) => {
      const mlp = rootMlp({ width: 37, depth: 3 }, seed)
      return [hashOf(mlp), mlp.seed, keyedEstimatorSeed(seed, salt)]
    }),
    rules: Object.values(rounds).map((r) => [
      r.width,
      r.depth,
      r.flopBudget,
      r.lambdaFlopsPerSecond,
      r.residualLimitSeconds,
      r.wallLimitSeconds,
    ]),
  }).toEqual(JSON.parse(execFileSync(python, ['-c', script], { encoding: 'utf8' })))
})

test('a key tells apart whatever has other weights', () => {
  const mlps = [rounds.warmup, rounds.phase1].flatMap((round) => [
    ...suiteMlps(round, '1', 2),
    rootMlp(round, '1'),
  ])
  expect(new Set(mlps.map(mlpKey)).size).toBe(6)
  expect(mlpKey(rootMlp(rounds.warmup, ' 007 '))).toBe(mlpKey(rootMlp(rounds.warmup, '7')))
})

test.each(['', '-1', '1.5', '1e3', '0x10', '9223372036854775808'])('the seed "%s" is refused', (seed) => {
  expect(() => parseSeed(seed)).toThrow('a seed must be a whole number')
})

test('a changed size makes a custom round, within limits', () => {
  expect(resolveRound({ round: 'phase1', depth: 32 })).toBe(rounds.phase1)
  expect(resolveRound({ width: 8 })).toEqual({ ...rounds.phase2, name: 'custom', width: 8 })
  expect(() => resolveRound({ width: 5000 })).toThrow('width must be a whole number from 1 to 4096')
  expect(() => resolveRound({ depth: 0.5 })).toThrow('depth must be')
  expect(() => resolveRound({ width: 4096 })).toThrow('width² × depth')
  expect(() => resolveRound({ round: 'phase3' })).toThrow('Unknown round')
})
