// The best presets at their own shapes, against the shipped truth. A change that costs accuracy fails here.
import { expect, test } from 'vitest'
import { evaluate } from '../../../src-main/backends'
import { shippedTally } from '../../../src-main/truth/shipped'
import { truthOf } from '../../../src-main/truth/tally'
import { miniSeeds } from '../../contest/mini'
import { layerMse } from '../../contest/mlp-score'
import { rounds } from '../../contest/rounds'
import { mlpKey, rootMlp, suiteMlps } from '../../contest/seeds'
import { mean } from '../../contest/statistics'
import { generateWeights } from '../../contest/weights'
import { compile } from '../compile'
import { presetNamed, presets } from '.'

/** The last layer's MSE on these MLPs, less the truth's noise, as measured. Lower it when a preset improves. */
const pinned = {
  'warmup-best': { round: rounds.warmup, mlps: suiteMlps(rounds.warmup, '42', 4), mse: 1.518e-7 },
  'phase1-best': { round: rounds.phase1, mlps: suiteMlps(rounds.phase1, '42', 1), mse: 9.54e-8 },
  'phase2-best': { round: rounds.phase2, mlps: [rootMlp(rounds.phase2, miniSeeds[0])], mse: 1.25e-8 },
}

test('every best preset is pinned', () => {
  const names = presets.map(({ pipeline }) => pipeline.name).filter((name) => name.endsWith('-best'))
  expect(Object.keys(pinned).sort()).toEqual(names.sort())
})

test.for(Object.keys(pinned))('%s keeps its accuracy', { timeout: 300_000 }, async (name) => {
  const { round, mlps, mse } = pinned[name]
  const program = compile(presetNamed(name), round)
  const errors = []
  for (const mlp of mlps) {
    const { means, noiseFloors } = truthOf(shippedTally(mlpKey(mlp)), true)
    const predicted = await evaluate(
      program,
      { weights: generateWeights(mlp), seed: Number(mlp.seed) },
      'cpu',
    )
    errors.push(layerMse(predicted, means, round.width).at(-1) - noiseFloors.at(-1))
  }
  // Rounding moves one MLP's error by about 1%.
  expect(Math.abs(mean(errors) / mse - 1), `the MSE is ${mean(errors)}`).toBeLessThan(0.03)
})
