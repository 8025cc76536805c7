import type { Run } from '#shared/api/runs'
import { correctedMseOf } from '#shared/contest/mlp-score'
import type { LayerSplit, Score } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { formatCount, formatPercent, formatScientific } from '#shared/format'
import type { Figure, Mark, Style } from '../figure'
import { runStyle } from '../palette'
import { logScale } from '../scales'
import { layerParts } from './by-layer'
import { band, byLayer, logLine, noiseZone, note, quantile, runLabel, verticalRule } from './parts'

interface Curve {
  values: readonly (number | null)[]
  style: Style & { legend: string }
}

interface Spread {
  low: number[]
  high: number[]
  style: Style & { legend: string }
}

/** Errors under this share of the truth's noise are mostly that noise, and would only stretch the axis. */
const FAINTEST_SHARE_OF_FLOOR = 0.1
const LUCK_NAME = 'Bias² that luck could show'
const FLOOR_NAME = "Truth's noise floor"

export const isResolved = (error: number, floor = 0): boolean => error > floor * FAINTEST_SHARE_OF_FLOOR

function layerFigure(curves: Curve[], floor: number[] | null, spread: Spread | null): Figure {
  const depth = curves[0].values.length
  const parts = layerParts(
    [
      ...curves.toReversed().map(({ values, style }) => ({ name: style.legend, values, ink: style.ink })),
      ...(spread
        ? [
            { name: '10th percentile of MLPs', values: spread.low },
            { name: '90th percentile of MLPs', values: spread.high },
          ]
        : []),
      ...(floor ? [{ name: FLOOR_NAME, values: floor }] : []),
    ],
    formatScientific,
  )
  const shown = ({ values }: Curve): (number | null)[] =>
    values.map((value, layer) =>
      value === null || Number.isNaN(value) || isResolved(value, floor?.[layer]) ? value : 0,
    )
  const y = logScale('MSE', [
    ...curves.flatMap(shown),
    ...(floor ?? []).map((value) => value / 2),
    ...(spread?.high ?? []),
  ])
  const marks: Mark[] = [
    ...noiseZone(byLayer(floor ?? []), parts.x, y, FLOOR_NAME),
    verticalRule(depth, y, { dash: 'dotted' }),
    note([depth, y.min], 'scored', 'top-left'),
    ...(spread ? [band(byLayer(spread.low), byLayer(spread.high), spread.style)] : []),
    ...curves.flatMap((curve) => logLine(byLayer(shown(curve)), y, curve.style)),
  ]
  return {
    title: 'Error by layer',
    caption: `Each layer's MSE, with the truth's own noise ${floor ? 'taken out' : 'left in, since it is unknown'}.`,
    ...parts,
    y,
    marks,
  }
}

export interface ErrorByLayer {
  score: Score
  /** A stored run is drawn in its own colour. */
  run?: Pick<Run, 'id' | 'name'>
  /** Drawn faintly, if it has the same depth. */
  previous?: Score | null
  /** One block's own error, as [MLP][layer]. */
  block?: { name: string; layerMse: (number | null)[][] } | null
}

export function errorByLayer({ score, run, previous, block }: ErrorByLayer): Figure {
  const { corrected, floor, sampling } = score.layers
  const own = { ink: 'blue' as const, ...(run && runStyle(run.id)), glyph: undefined, dash: undefined }
  const curves: Curve[] = []
  if (sampling) {
    curves.push({
      values: sampling,
      style: { ink: 'muted', dash: 'dashed', size: 1.3, legend: 'Plain sampling, equal cost' },
    })
  }
  if (previous?.layers.corrected.length === corrected.length) {
    curves.push({
      values: previous.layers.corrected,
      style: { ink: own.ink, opacity: 0.4, size: 1.3, legend: 'Previous' },
    })
  }
  if (block) {
    const values = corrected.map((_, layer) => mean(block.layerMse.map((layers) => layers[layer] ?? NaN)))
    curves.push({ values, style: { ink: 'text', dash: 'dotted', legend: `${block.name} alone` } })
  }
  curves.push({
    values: corrected,
    style: { ...own, size: 2.2, legend: run ? runLabel(run) : 'This pipeline' },
  })

  const across = (share: number): number[] =>
    corrected.map((_, layer) =>
      quantile(
        score.mlps.map((mlp) => correctedMseOf(mlp, layer)),
        share,
      ),
    )
  const style = { ink: own.ink, runId: run?.id, legend: `10–90% of ${formatCount(score.mlps.length, 'MLP')}` }
  return layerFigure(
    curves,
    floor,
    score.mlps.length > 1 ? { low: across(0.1), high: across(0.9), style } : null,
  )
}

/** Each layer's error as bias² and variance. A bias² that luck could explain is not drawn as one. */
export function biasAndVariance(split: readonly LayerSplit[]): Figure {
  const [bias, variance, luck] = (['biasSquared', 'variance', 'luck'] as const).map((key) =>
    split.map((layer) => layer[key]),
  )
  const parts = layerParts(
    [
      { name: 'Variance', values: variance, ink: 'blue' },
      { name: 'Bias²', values: bias, ink: 'vermilion' },
      { name: LUCK_NAME, values: luck },
    ],
    formatScientific,
  )
  const shownBias = bias.map((value, layer) => (value > luck[layer] ? value : 0))
  const y = logScale('MSE', [...variance, ...shownBias, ...luck.map((value) => value / 2)])
  const last = split.at(-1)!
  const finding = shownBias.at(-1)
    ? `${formatPercent(last.biasSquared / (last.biasSquared + last.variance))} of the last layer's error is bias`
    : "The last layer's bias² is consistent with 0"
  return {
    title: 'Bias and variance',
    caption: `${finding}. More samples cut the variance, and only a better estimate the bias.`,
    ...{ ...parts, y },
    marks: [
      ...noiseZone(byLayer(luck), parts.x, y, LUCK_NAME),
      ...logLine(byLayer(variance), y, { ink: 'blue', legend: 'Variance' }),
      ...logLine(byLayer(shownBias), y, { ink: 'vermilion', legend: 'Bias²' }),
    ],
  }
}

/** Several runs of one basis on shared axes, over the noisiest of their truths. */
export function errorOverlay(runs: readonly Run[]): Figure {
  const curves = runs.map((run) => ({
    values: run.score.layers.corrected,
    style: { ...runStyle(run.id), legend: runLabel(run) },
  }))
  const floor = runs[0].score.layers.floor?.map((_, layer) =>
    Math.max(...runs.map(({ score }) => score.layers.floor![layer])),
  )
  return layerFigure(curves, floor ?? null, null)
}
