// Made-up runs, for tests of what shows them.
import type { Run } from '#shared/api/runs'
import { resolveRound } from '#shared/contest/rounds'
import { headlineOf, summarise } from '#shared/contest/score'
import { roundLabel } from '#shared/contest/suite'

/** Text that a page, a chart, an SVG file or a spreadsheet could take for an instruction. */
export const trickyText = '=1+1<img src=x onerror="document.title=1">{b}&amp;</text>'

interface Made extends Partial<Run> {
  /** On the first of three MLPs. The others' are 10% and 20% higher. */
  layerMse?: number[]
  floor?: number
  share?: number
}

export function madeUpRun(
  id: number,
  { layerMse = [1e-7, 1e-6, 1e-5], floor = 1e-9, share = 0.05, ...given }: Made = {},
): Run {
  const round = given.round ?? resolveRound({ width: 8, depth: layerMse.length })
  const compute = share * round.flopBudget
  const mlps = [1, 1.1, 1.2].map((factor, index) => ({
    ...{ key: `mlp${index}`, name: `MLP ${index + 1}`, failure: null },
    layerMse: layerMse.map((mse) => mse * factor + floor),
    layerFloor: layerMse.map(() => floor),
    layerVariance: layerMse.map(() => 0.1),
    drawMse: [layerMse.at(-1)! * factor + floor],
    uncertainty: { slope: floor / 10, constant: floor ** 2 / 10, degreesOfFreedom: 15 },
    ...{ flops: compute, calls: 0, effectiveCompute: compute, multiplier: Math.max(0.1, share) },
  }))
  const score = summarise(round, mlps)
  return {
    ...headlineOf(score),
    ...{ id, round, score, name: `run ${id}`, parentId: null, hypothesis: '', note: '', mark: null },
    ...{ createdAt: '2026-01-01T00:00:00.000Z', source: 'report', backend: 'cpu', seconds: 1 },
    ...{ roundLabel: roundLabel(round), suiteLabel: 'seed 42', mlpCount: mlps.length, repeats: 1 },
    ...{ fingerprint: null, fitted: false, sparkline: [-7, -5], request: null, bill: null },
    ...given,
  }
}
