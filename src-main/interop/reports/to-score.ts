/** A report's figures, unchanged, in the form of our own scores. */
import type { Reference } from '#shared/contest/mlp-score'
import { floorUncertainty } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { summarise } from '#shared/contest/score'
import type { MlpScore, Score } from '#shared/contest/score-types'
import { sum } from '#shared/contest/statistics'
import { chargeOf, FREE_SHARE } from '#shared/meter/bill'
import { audit, failureOf, nameOf } from './audit'
import type { Report, ReportedMlp } from './report'

export type Noise = Pick<Reference, 'noiseFloors' | 'variances'>

/** What is known here of one of a report's MLPs. */
export interface Subject {
  key: string
  noise?: Noise
  /** Of its truth. */
  samples?: number
}

function callsOf({ breakdowns }: ReportedMlp): number {
  return sum(Object.values(breakdowns?.estimator?.by_namespace ?? {}).map(({ calls }) => calls))
}

function drawsRandomNumbers({ breakdowns }: ReportedMlp): boolean {
  const spaces = Object.values(breakdowns?.estimator?.by_namespace ?? {})
  return spaces.some(({ operations }) => Object.keys(operations).some((name) => name.startsWith('random.')))
}

function repricing(mlp: ReportedMlp, round: Round, hasFailed: boolean): Pick<MlpScore, 'repriced'> {
  if (round.lambdaFlopsPerSecond === 0) return {}
  if (hasFailed) return { repriced: { effectiveCompute: mlp.effective_compute, multiplier: 1 } }
  if (!mlp.breakdowns?.estimator) return { repriced: null }
  const { effectiveCompute } = chargeOf({ flops: mlp.flops_used, calls: callsOf(mlp) }, round)
  return {
    repriced: { effectiveCompute, multiplier: Math.max(FREE_SHARE, effectiveCompute / round.flopBudget) },
  }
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
    const { key, noise, samples } = subjects[index]
    const { final_layer_mse: mse, adjusted_final_layer_score: score } = mlp
    const layerFloor = hasNoise ? noise!.noiseFloors : null
    const failure = failureOf(mlp, round, report)
    return {
      key,
      name: nameOf(mlp),
      layerMse: mlp.per_layer_mse.with(-1, mse),
      layerFloor,
      truthSamples: samples,
      layerVariance: (hasNoise && noise!.variances) || null,
      drawMse: [mse],
      uncertainty: layerFloor && floorUncertainty(layerFloor.at(-1)!),
      flops: mlp.flops_used,
      calls: callsOf(mlp),
      effectiveCompute: mlp.effective_compute,
      multiplier: mse > 0 ? score / mse : Math.max(FREE_SHARE, mlp.effective_compute / round.flopBudget),
      ...repricing(mlp, round, failure !== null),
      failure,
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
      : [
          "The report does not tell its truth's noise floor, so its score still includes that noise, and has no interval.",
        ]),
  ]
  const notices = [...messages.map((message) => ({ kind: 'report' as const, message })), ...score.notices]
  return {
    ...score,
    notices: notices.sort((a, b) => Number(b.kind === 'failed') - Number(a.kind === 'failed')),
  }
}
