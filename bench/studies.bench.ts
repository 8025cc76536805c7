// Do ablations and scaling studies keep their stated error rates? On real scores, with fixed seeds.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { formatPercent } from '#shared/format'
import { builtInBlocks } from '#shared/blocks/index'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { exponentCoverage, familyErrorRate, poolScores, withEveryChange } from '#test/studies'
import { createServices } from '../src-main/runtime/services'
import { report } from './measure'

const trials = 2000
const mlpCounts = [3, 8, 16]
/** The exponent's level was chosen on the MLPs of seed 7. */
const pool = { seed: process.env.CALIBRATION_SEED ?? '1002', count: 150, samples: 100_000 }
const home = mkdtempSync(join(tmpdir(), 'whetstone-bench-'))
const services = createServices({ home })
const byMlps = (rate: (count: number) => number): object =>
  Object.fromEntries(mlpCounts.map((count) => [`${count} MLPs`, formatPercent(rate(count))]))
const fewRows = (name: string): ReturnType<typeof presetNamed> =>
  applyOverrides(presetNamed(name), ['points.rows=500'], builtInBlocks)

try {
  const families = []
  for (const pipeline of [fewRows('champion'), presetNamed('warmup-best'), presetNamed('cumulant-chain')]) {
    const scores = await poolScores(services, withEveryChange(pipeline), { ...pool, width: 64, depth: 8 })
    families.push({
      ...{ pipeline: pipeline.name, changes: scores.length - 1 },
      ...byMlps((count) => familyErrorRate(scores, count, trials)),
      '8 MLPs, each at 5%': formatPercent(familyErrorRate(scores, 8, trials, 1)),
    })
  }
  report(`Ablations at 64×8 that name any false winner, in ${trials} trials`, families)

  const shapes = {
    width: [16, 32, 64].map((width) => ({ width, depth: 8 })),
    depth: [4, 8, 16].map((depth) => ({ width: 32, depth })),
  }
  const laws = []
  for (const pipeline of [fewRows('monte-carlo'), presetNamed('covariance'), presetNamed('k3')])
    for (const over of ['width', 'depth'] as const) {
      const pools: Parameters<typeof exponentCoverage>[0] = []
      for (const shape of shapes[over])
        pools.push({
          size: shape[over],
          score: (await poolScores(services, [pipeline], { ...pool, ...shape }))[0],
        })
      laws.push({
        pipeline: pipeline.name,
        over,
        ...byMlps((count) => exponentCoverage(pools, count, trials)),
      })
    }
  report(`Exponents' intervals that cover, in ${trials} trials`, laws)
} finally {
  services.close()
  rmSync(home, { recursive: true })
}
