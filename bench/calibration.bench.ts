// Do the intervals and verdicts keep their stated rates? On real truths and real draws, with fixed seeds.
import { suiteMlps } from '#shared/contest/seeds'
import type { Truth } from '#shared/contest/truth'
import { generateWeights } from '#shared/contest/weights'
import { formatPercent } from '#shared/format'
import { coverage, sampleScores, verdictRate } from '#test/calibration'
import { truthOfWave } from '#test/truth'
import { openBackend } from '../src-main/backends/index'
import { prepareSampler } from '../src-main/truth/sampling/sampler'
import { report } from './measure'

const trials = 2000
const backend = await openBackend('cpu', { threads: 1 })

const draws = await sampleScores(backend, 200, 24)
report(
  'Comparisons that name a winner: plain sampling at 64×8, one draw for each MLP',
  (['itself', 'twice as bad', 'its expectation'] as const).map((rival) => ({
    against: rival,
    '3 MLPs, 200 trials': formatPercent(verdictRate(draws, rival, 3, 200)),
    '16 MLPs, 200 trials': formatPercent(verdictRate(draws, rival, 16, 200)),
    '3 MLPs, 2,000 trials': formatPercent(verdictRate(draws, rival, 3, trials)),
    '16 MLPs, 2,000 trials': formatPercent(verdictRate(draws, rival, 16, trials)),
  })),
)

const banks: Truth[][] = []
for (const mlp of suiteMlps({ width: 16, depth: 6 }, '7', 3)) {
  const sampler = await prepareSampler(backend, mlp, generateWeights(mlp), 'float32')
  const bank: Truth[] = []
  while (bank.length < trials) bank.push(await truthOfWave(sampler, mlp, { index: bank.length, bases: 1 }))
  banks.push(bank)
}
const cases: [errorOverFloor: number, repeats: number][] = [
  [1000, 0],
  [30, 0],
  [3, 0],
  [0.3, 0],
  [100, 1],
  [100, 4],
  [100, 40],
]
report(
  `Coverage of corrected_score_interval in ${trials} trials at 16×6, each with a new truth`,
  cases.map(([errorOverFloor, repeats]) => ({
    estimator: repeats === 0 ? 'fixed' : `random, --repeats ${repeats}`,
    'MSE over noise floor': String(errorOverFloor),
    '1 MLP':
      repeats === 1
        ? 'draws not covered'
        : formatPercent(coverage(banks.slice(0, 1), errorOverFloor, repeats)),
    '3 MLPs': formatPercent(coverage(banks, errorOverFloor, repeats)),
  })),
)
await backend.dispose()
