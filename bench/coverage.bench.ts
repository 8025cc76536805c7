// Does a score's interval hold the true score 95% of the time? Each trial has a truth baked for it.
import { resolveRound } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import type { Truth } from '#shared/contest/truth'
import { generateWeights } from '#shared/contest/weights'
import { formatPercent } from '#shared/format'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { coverage, coverageOf, truthBank } from '#test/calibration'
import { evaluate, openBackend, type Data } from '../src-main/backends/index'
import { Rig } from '../src-main/truth/sampling/rig'
import { report } from './measure'

const trials = 2000
const round = resolveRound({ width: 16, depth: 6 })
const rig = await Rig.prepare(await openBackend('cpu', { threads: 1 }), round)
const covariance = compile(presetNamed('covariance'), round)

const banks: Truth[][] = []
const predictions: Data[] = []
for (const mlp of suiteMlps(round, '7', 3)) {
  // The least truth, and then extended: about half stop at once, so the rule for stopping is tried too.
  banks.push(await truthBank(rig, mlp, [{ samples: 8 }, { samples: 45_000 }], trials))
  predictions.push(await evaluate(covariance, { weights: generateWeights(mlp), seed: 0 }))
}
await rig.dispose()

const cases: [errorOverFloor: number, repeats: number][] = [
  [1000, 0],
  [30, 0],
  [3, 0],
  [0.3, 0],
  [100, 1],
  [100, 4],
  [100, 40],
]
report(`Coverage of corrected_score_interval in ${trials} trials at 16×6`, [
  {
    estimator: 'covariance',
    'MSE over noise floor': '',
    '1 MLP': formatPercent(coverageOf(banks.slice(0, 1), predictions)),
    '3 MLPs': formatPercent(coverageOf(banks, predictions)),
  },
  ...cases.map(([errorOverFloor, repeats]) => ({
    estimator: repeats === 0 ? 'fixed' : `random, --repeats ${repeats}`,
    'MSE over noise floor': String(errorOverFloor),
    '1 MLP':
      repeats === 1
        ? 'draws not covered'
        : formatPercent(coverage(banks.slice(0, 1), errorOverFloor, repeats)),
    '3 MLPs': formatPercent(coverage(banks, errorOverFloor, repeats)),
  })),
])
