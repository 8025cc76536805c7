/** A run as the command line shows it. */
import type { Run, RunSummary } from '#shared/api/runs'
import { correctedScoreOf } from '#shared/contest/mlp-score'
import type { Headline, LayerSplit, MlpScore } from '#shared/contest/score-types'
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
import { runJson } from './run-json'

const mostMlpsListed = 20

export function scoreText({ correctedScore, interval, resolved }: Headline): string {
  if (!interval) return `${formatScientific(correctedScore)} (noise left in)`
  return resolved
    ? `${formatScientific(correctedScore)} (${formatInterval(interval)})`
    : `below ${formatScientific(interval[1])}`
}

function mlpTable(mlps: MlpScore[]): string {
  const rows = mlps
    .slice(0, mostMlpsListed)
    .map((mlp) => [
      mlp.name,
      ...[correctedScoreOf(mlp), mlp.layerMse.at(-1), mlp.layerFloor?.at(-1)].map((value) =>
        formatScientific(value),
      ),
      mlp.failure?.reason ?? '',
    ])
  const more =
    mlps.length > rows.length ? `\n… and ${mlps.length - rows.length} more, which --json lists` : ''
  return table(['MLP', '>score', '>official MSE', '>noise floor', ''], rows) + more
}

function splitCells({ biasSquared, variance, luck }: LayerSplit): string[] {
  const bias = biasSquared > luck ? formatScientific(biasSquared) : `0 ± ${formatScientific(luck, 2)}`
  return [bias, formatScientific(variance)]
}

function layerTable({ score: { layers } }: Run): string {
  return table(
    ['>layer', '>MSE', '>noise floor', '>plain sampling', ...(layers.split ? ['>bias²', '>variance'] : [])],
    layers.corrected.map((mse, layer) => [
      String(layer + 1),
      ...[mse, layers.floor?.[layer], layers.sampling?.[layer]].map((value) => formatScientific(value)),
      ...(layers.split ? splitCells(layers.split[layer]) : []),
    ]),
  )
}

export function printRun(options: JsonOption & { layers?: boolean }, run: Run): void {
  const { score, repeats } = run
  const firstDraw = mean(score.mlps.map((mlp) => mlp.drawMse[0] * mlp.multiplier))
  const notebook = { parent: run.parentId, hypothesis: run.hypothesis, note: run.note, mark: run.mark }
  const told = (aboutFailure: boolean): string =>
    score.notices
      .filter(({ kind }) => (kind === 'failed') === aboutFailure)
      .map(({ message }) => printable(message))
      .join('\n')
  print(options, runJson(run), () => [
    told(true),
    printable(
      `Run ${run.id}: ${run.name} in ${run.roundLabel}, on ${formatCount(run.mlpCount, 'MLP')} of ${run.suiteLabel} (${run.backend}, ${formatSeconds(run.seconds)})`,
    ),
    facts([
      ['score (95% interval)', scoreText(run)],
      [
        '= MSE × multiplier',
        `${formatScientific(run.correctedMse)} × ${formatNumber(run.multiplier, 3)}, at C/B ${formatPercent(run.utilization)}`,
      ],
      [
        'noise floor',
        run.noiseFloor === null
          ? 'unknown, so left in'
          : `${formatScientific(run.noiseFloor)}, taken out above and left in below`,
      ],
      ['adjusted_final_layer_score', formatScientific(run.officialScore)],
      ['final_layer_mse', formatScientific(run.officialMse)],
      ...(repeats > 1
        ? [['repeats', `${repeats}, averaged; the first alone scores ${formatScientific(firstDraw)}`]]
        : []),
      ...Object.entries(notebook).flatMap(([label, value]) => (value ? [[label, String(value)]] : [])),
    ]),
    mlpTable(score.mlps),
    options.layers ? layerTable(run) : '',
    told(false),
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
