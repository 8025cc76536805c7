// Does a score's interval hold the true score 95% of the time? Each trial has a truth baked for it.
import { resolveRound } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import type { Truth } from '#shared/contest/truth'
import { generateWeights } from '#shared/contest/weights'
import { formatPercent } from '#shared/format'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { coverage, coverageOf, realOverStatedFloor, suiteCoverage, truthBank } from '#test/calibration'
import { evaluate, openBackend, type Data } from '../src-main/backends/index'
import { Rig } from '../src-main/truth/sampling/rig'
import { report } from './measure'

const trials = 2000
const round = resolveRound({ width: 16, depth: 6 })
const backend = await openBackend('cpu', { threads: 1 })
const rig = await Rig.prepare(backend, round)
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

// A deep network's noise lies in few directions, so its floor is the hardest to measure.
const deep = resolveRound({ width: 32, depth: 32 })
const deepRig = await Rig.prepare(backend, deep)
const suites: Record<string, string>[] = []
for (const samples of [8, 60_000]) {
  const deepBanks: Truth[][] = []
  for (const mlp of suiteMlps(deep, '7', 8)) deepBanks.push(await truthBank(deepRig, mlp, [{ samples }], 500))
  suites.push({
    'plain samples': String(samples),
    'real over stated floor': realOverStatedFloor(deepBanks).toFixed(3),
    ...Object.fromEntries(
      [8, 48, 200].map((mlps) => [
        `${mlps} MLPs`,
        formatPercent(suiteCoverage(deepBanks, 0.3, mlps, trials)),
      ]),
    ),
  })
}
await deepRig.dispose()
report('Coverage at 32×32, where the MSE is 0.3 of the noise floor', suites)
