/** A run as the command line shows it. In JSON, keys that `whest run` also has keep their official meaning. */
import type { Run, RunSummary } from '#shared/api/runs'
import { correctedScoreOf, officialScoreOf } from '#shared/contest/mlp-score'
import { limitFlags, type FailureReason, type Headline, type MlpScore } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import {
  formatCount,
  formatInterval,
  formatNumber,
  formatPercent,
  formatScientific,
  formatSeconds,
} from '#shared/format'
import { facts, print, printable, table, type JsonOption } from './output'

const mostMlpsListed = 20

function correctedJson({ noiseFloor, correctedMse, correctedScore, interval, resolved }: Headline): object {
  return {
    noise_floor: noiseFloor,
    corrected_mse: correctedMse,
    corrected_score: correctedScore,
    corrected_score_interval: interval,
    resolved,
  }
}

export function headlineJson(headline: Headline): object {
  return {
    adjusted_final_layer_score: headline.officialScore,
    final_layer_mse: headline.officialMse,
    mean_score_multiplier: headline.multiplier,
    mean_compute_utilization: headline.utilization,
    n_failed_mlps: headline.failedMlps,
    ...correctedJson(headline),
  }
}

export function summaryJson(run: RunSummary): object {
  const { name, source, backend, repeats, hypothesis, note, mark, fitted } = run
  return {
    run_id: run.id,
    ...{ name, source, backend, repeats, hypothesis, note, mark, fitted },
    parent_id: run.parentId,
    created_at: run.createdAt,
    round: run.roundLabel,
    suite: run.suiteLabel,
    n_mlps: run.mlpCount,
    ...headlineJson(run),
  }
}

function mlpJson(mlp: MlpScore, index: number): object {
  const { failure } = mlp
  return {
    mlp_index: index,
    mlp_name: mlp.name,
    final_layer_mse: mlp.layerMse.at(-1),
    all_layers_mse: mean(mlp.layerMse),
    per_layer_mse: mlp.layerMse,
    adjusted_final_layer_score: officialScoreOf(mlp),
    flops_used: mlp.flops,
    effective_compute: mlp.effectiveCompute,
    ...Object.fromEntries(limitFlags.map((limit) => [limit, failure?.reason === limit])),
    ...(failure && (failure.reason === 'error' ? { error: failure.message } : { failure: failure.message })),
    calls: mlp.calls,
    noise_floor: mlp.layerFloor.at(-1),
    corrected_score: correctedScoreOf(mlp),
    per_repeat_final_layer_mse: mlp.drawMse,
  }
}

export function runJson(run: Run): object {
  const { mlps, layers, notices } = run.score
  const scores = mlps.map(officialScoreOf)
  const failures = (reason: FailureReason): number =>
    mlps.filter(({ failure }) => failure?.reason === reason).length
  return {
    ...summaryJson(run),
    run_config: {
      n_mlps: mlps.length,
      width: run.round.width,
      depth: run.round.depth,
      flop_budget: run.round.flopBudget,
    },
    notices: notices.map(({ message }) => message),
    results: {
      ...headlineJson(run),
      all_layers_mse: mean(layers.official),
      per_layer_mse: layers.official,
      per_layer_noise_floor: layers.floor,
      best_mlp_adjusted_final_layer_score: Math.min(...scores),
      worst_mlp_adjusted_final_layer_score: Math.max(...scores),
      mean_effective_compute: mean(mlps.map((mlp) => mlp.effectiveCompute)),
      failure_breakdown: Object.fromEntries(
        [...limitFlags, 'error' as const].map((reason) => [reason, failures(reason)]),
      ),
      per_mlp: mlps.map(mlpJson),
    },
  }
}

export function scoreText({ correctedScore, interval, resolved }: Headline): string {
  return resolved
    ? `${formatScientific(correctedScore)} (${formatInterval(interval)})`
    : `below ${formatScientific(interval[1])}`
}

function mlpTable(mlps: MlpScore[]): string {
  const rows = mlps
    .slice(0, mostMlpsListed)
    .map((mlp) => [
      mlp.name,
      ...[correctedScoreOf(mlp), mlp.layerMse.at(-1), mlp.layerFloor.at(-1)].map((value) =>
        formatScientific(value),
      ),
      mlp.failure?.reason ?? '',
    ])
  const more =
    mlps.length > rows.length ? `\n… and ${mlps.length - rows.length} more, which --json lists` : ''
  return table(['MLP', '>score', '>official MSE', '>noise floor', ''], rows) + more
}

function layerTable({ score: { layers } }: Run): string {
  return table(
    ['>layer', '>MSE', '>noise floor', '>plain sampling'],
    layers.corrected.map((mse, layer) => [
      String(layer + 1),
      ...[mse, layers.floor[layer], layers.sampling?.[layer]].map((value) => formatScientific(value)),
    ]),
  )
}

export function printRun(options: JsonOption & { layers?: boolean }, run: Run): void {
  const { score, repeats } = run
  const firstDraw = mean(score.mlps.map((mlp) => mlp.drawMse[0] * mlp.multiplier))
  const notebook = { parent: run.parentId, hypothesis: run.hypothesis, note: run.note, mark: run.mark }
  print(options, runJson(run), () => [
    printable(
      `Run ${run.id}: ${run.name} in ${run.roundLabel}, on ${formatCount(run.mlpCount, 'MLP')} of ${run.suiteLabel} (${run.backend}, ${formatSeconds(run.seconds)})`,
    ),
    facts([
      ['score (95% interval)', scoreText(run)],
      [
        '= MSE × multiplier',
        `${formatScientific(run.correctedMse)} × ${formatNumber(run.multiplier, 3)}, at C/B ${formatPercent(run.utilization)}`,
      ],
      ['noise floor', `${formatScientific(run.noiseFloor)}, taken out above and left in below`],
      ['adjusted_final_layer_score', formatScientific(run.officialScore)],
      ['final_layer_mse', formatScientific(run.officialMse)],
      ...(repeats > 1
        ? [['repeats', `${repeats}, averaged; the first alone scores ${formatScientific(firstDraw)}`]]
        : []),
      ...Object.entries(notebook).flatMap(([label, value]) => (value ? [[label, String(value)]] : [])),
    ]),
    mlpTable(score.mlps),
    options.layers ? layerTable(run) : '',
    score.notices.map(({ message }) => printable(message)).join('\n'),
  ])
}

export function runTable(runs: readonly RunSummary[]): string {
  return table(
    ['>run', 'name', 'round', '>MLPs', 'score (95% interval)', '>C/B', '>parent', ''],
    runs.map((run) => [
      String(run.id),
      run.name.length > 40 ? `${run.name.slice(0, 39)}…` : run.name,
      run.roundLabel,
      String(run.mlpCount),
      scoreText(run),
      formatPercent(run.utilization),
      String(run.parentId ?? ''),
      [run.mark, run.failedMlps > 0 && `${run.failedMlps} failed`, run.fitted && 'fitted on these']
        .filter(Boolean)
        .join(', '),
    ]),
  )
}
