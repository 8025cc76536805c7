/** A report's figures, unchanged, in the form of our own scores. */
import type { Reference } from '#shared/contest/mlp-score'
import { floorUncertainty } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { summarise } from '#shared/contest/score'
import type { MlpScore, Score } from '#shared/contest/score-types'
import { sum } from '#shared/contest/statistics'
import { FREE_SHARE } from '#shared/meter/bill'
import { audit, failureOf, nameOf } from './audit'
import type { Report, ReportedMlp } from './report'

export type Noise = Pick<Reference, 'noiseFloors' | 'variances'>

/** What is known here of one of a report's MLPs. */
export interface Subject {
  key: string
  noise?: Noise
}

function callsOf({ breakdowns }: ReportedMlp): number {
  return sum(Object.values(breakdowns?.estimator?.by_namespace ?? {}).map(({ calls }) => calls))
}

function drawsRandomNumbers({ breakdowns }: ReportedMlp): boolean {
  const spaces = Object.values(breakdowns?.estimator?.by_namespace ?? {})
  return spaces.some(({ operations }) => Object.keys(operations).some((name) => name.startsWith('random.')))
}

export function scoreOfReport(
  report: Report,
  round: Round,
  subjects: readonly Subject[],
  notice?: string,
): Score {
  // Correcting some MLPs and not others would give a figure that means nothing.
  const hasNoise = subjects.every(({ noise }) => noise)
  const mlps = report.mlps.map((mlp, index): MlpScore => {
    const { key, noise } = subjects[index]
    const { final_layer_mse: mse, adjusted_final_layer_score: score } = mlp
    const layerFloor = hasNoise ? noise!.noiseFloors : mlp.per_layer_mse.map(() => 0)
    return {
      key,
      name: nameOf(mlp),
      layerMse: mlp.per_layer_mse.with(-1, mse),
      layerFloor,
      layerVariance: (hasNoise && noise!.variances) || null,
      drawMse: [mse],
      uncertainty: floorUncertainty(layerFloor.at(-1)!),
      flops: mlp.flops_used,
      calls: callsOf(mlp),
      effectiveCompute: mlp.effective_compute,
      multiplier: mse > 0 ? score / mse : Math.max(FREE_SHARE, mlp.effective_compute / round.flopBudget),
      failure: failureOf(mlp, round, report),
    }
  })
  // The grader does not list operations, so its estimator may be random.
  const score = summarise(
    round,
    mlps,
    report.mlps.some(drawsRandomNumbers) || report.submission !== undefined,
  )
  const messages = [
    ...audit(report, round),
    ...(notice ? [notice] : []),
    ...(hasNoise
      ? []
      : ["The report does not tell its truth's noise floor, so the corrected score still includes it."]),
  ]
  return {
    ...score,
    notices: [...messages.map((message) => ({ kind: 'report' as const, message })), ...score.notices],
  }
}
