// Do the intervals and verdicts keep their stated rates? On real truths and real draws, with fixed seeds.
import { suiteMlps } from '#shared/contest/seeds'
import type { Truth } from '#shared/contest/truth'
import { formatPercent } from '#shared/format'
import { coverage, sampleScores, truthBank, verdictRate } from '#test/calibration'
import { openBackend } from '../src-main/backends/index'
import { report } from './measure'

const trials = 2000
const backend = await openBackend('cpu', { threads: 1 })

const draws = await sampleScores(backend, 100, 24)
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
for (const mlp of suiteMlps({ width: 32, depth: 8 }, '7', 3))
  banks.push(await truthBank(backend, mlp, trials, 500))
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
  `Coverage of corrected_score_interval in ${trials} trials at 32×8, each with a new truth`,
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
