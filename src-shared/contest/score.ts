/** A suite's score, from its MLPs' scores. */
import { formatCount, formatScientific } from '../format'
import { splitByLayer } from './error-split'
import { correctedMseOf, correctedScoreOf, officialScoreOf } from './mlp-score'
import type { Round } from './rounds'
import { scoreInterval } from './score-interval'
import type { Headline, MlpScore, Notice, Score } from './score-types'
import { mean } from './statistics'

/** What one plain sample is billed: its draw, then each layer's product, ReLU and share of the mean. */
export function flopsPerSample({ width, depth }: Round): number {
  return 16 * width + depth * width * (2 * width + 1)
}

function noticesOf(mlps: readonly MlpScore[], headline: Headline, random: boolean): Notice[] {
  const notices: Notice[] = []
  const failed = mlps.find((mlp) => mlp.failure)
  if (failed) {
    const which =
      headline.failedMlps === mlps.length
        ? 'Every MLP'
        : `${headline.failedMlps} of ${formatCount(mlps.length, 'MLP')}`
    const message = `${which} failed. A failure is scored as a prediction of zeros with no discount. On ${failed.name}, ${failed.failure!.message}.`
    notices.push({ kind: 'failed', message })
  }
  if (!headline.resolved) {
    const message = `The error is below what this truth resolves: its noise floor is ${formatScientific(headline.noiseFloor)}. Ask for more truth samples.`
    notices.push({ kind: 'unresolved', message })
  }
  const fitted = mlps.filter((mlp) => mlp.fitted).length
  if (fitted > 0) {
    const message = `The pipeline's numbers were chosen on ${fitted} of these ${formatCount(mlps.length, 'MLP')}, so this score flatters it. Judge it on fresh ones.`
    notices.push({ kind: 'fitted', message })
  }
  const scored = mlps.filter((mlp) => !mlp.failure)
  if (random && headline.interval && scored[0]?.drawMse.length === 1) {
    const message =
      scored.length > 1
        ? 'Each MLP had one random draw, so the interval is wide. More repeats narrow it.'
        : 'This is one random draw, and the interval leaves its luck out. Repeats take that in.'
    notices.push({ kind: 'one-draw', message })
  }
  return notices
}

/** `random` says whether the estimator draws random numbers. */
export function summarise(round: Round, mlps: MlpScore[], random = false): Score {
  const over = (read: (mlp: MlpScore) => number): number => mean(mlps.map(read))
  const byLayer = (read: (mlp: MlpScore, layer: number) => number): number[] =>
    mlps[0].layerMse.map((_, layer) => over((mlp) => read(mlp, layer)))
  const official = byLayer((mlp, layer) => mlp.layerMse[layer])
  const floor = mlps.every((mlp) => mlp.layerFloor) ? byLayer((mlp, layer) => mlp.layerFloor![layer]) : null
  const corrected = byLayer(correctedMseOf)
  const compute = over((mlp) => mlp.effectiveCompute)
  const samples = Math.max(1, compute / flopsPerSample(round))
  const sampling = mlps.every((mlp) => mlp.layerVariance)
    ? byLayer((mlp, layer) => mlp.layerVariance![layer] / samples)
    : null
  const headline: Headline = {
    correctedScore: over(correctedScoreOf),
    ...scoreInterval(mlps, random),
    officialScore: over(officialScoreOf),
    officialMse: official.at(-1)!,
    correctedMse: corrected.at(-1)!,
    noiseFloor: floor && floor.at(-1)!,
    utilization: compute / round.flopBudget,
    multiplier: over((mlp) => mlp.multiplier),
    failedMlps: mlps.filter((mlp) => mlp.failure).length,
  }
  return {
    ...headline,
    random,
    layers: { official, corrected, floor, sampling, split: splitByLayer(mlps) },
    mlps,
    notices: noticesOf(mlps, headline, random),
  }
}

export function headlineOf({ random, layers, mlps, notices, ...headline }: Score): Headline {
  return headline
}
