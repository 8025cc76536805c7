import { correctedScoreOf } from '#shared/contest/mlp-score'
import type { Score } from '#shared/contest/score-types'
import { formatScientific } from '#shared/format'
import type { Figure, Mark, Point } from '../figure'
import { countScale, logScale } from '../scales'
import { belowStyle, horizontalRule } from './parts'

/** More draws than this would only be a smear. */
const MOST_DRAWS = 2000

export function scoreByMlp({ mlps, correctedScore }: Score): Figure {
  const scores = mlps.map(correctedScoreOf)
  const draws = mlps.flatMap(({ drawMse, layerFloor, multiplier }, index) =>
    drawMse.length > 1
      ? drawMse.map((mse): Point => [index + 1, (mse - (layerFloor?.at(-1) ?? 0)) * multiplier])
      : [],
  )
  const shownDraws = draws.length <= MOST_DRAWS ? draws : []
  const x = countScale('MLP', mlps.length)
  const y = logScale('Score', [...scores, ...shownDraws.map(([, score]) => score)])
  const points = scores.map((score, index): Point => [index + 1, Math.max(score, y.min)])
  const groups: Extract<Mark, { kind: 'dots' }>[] = [
    { kind: 'dots', points: shownDraws, ink: 'muted', size: 4, opacity: 0.5, legend: 'One draw' },
    {
      kind: 'dots',
      points: points.filter((_, at) => scores[at] > 0 && !mlps[at].failure),
      ink: 'blue',
      size: 8,
      legend: 'One MLP',
    },
    { kind: 'dots', points: points.filter((_, at) => scores[at] <= 0), ink: 'blue', ...belowStyle },
    {
      kind: 'dots',
      points: points.filter((_, at) => mlps[at].failure),
      ink: 'vermilion',
      glyph: 'cross',
      legend: 'Failed',
    },
  ]
  return {
    title: 'Score by MLP',
    caption: 'The score is their mean, so the worst few weigh most.',
    x,
    y,
    marks: [
      horizontalRule(correctedScore, x, { ink: 'text', dash: 'dashed', legend: 'Mean' }),
      ...groups.filter(({ points }) => points.length),
    ],
    targets: mlps.map(({ name, layerMse, layerFloor, failure }, index) => {
      const rows = [
        { label: 'Score', value: formatScientific(scores[index]) },
        { label: 'Official MSE', value: formatScientific(layerMse.at(-1)) },
        { label: 'Noise floor', value: layerFloor ? formatScientific(layerFloor.at(-1)) : 'unknown' },
      ]
      return { at: points[index], tip: { title: name, rows, note: failure?.message } }
    }),
    table: () => ({
      columns: ['MLP', 'Score', 'Official MSE', 'Noise floor', 'Multiplier', 'Failure'],
      rows: mlps.map((mlp, index) => [
        mlp.name,
        scores[index],
        mlp.layerMse.at(-1)!,
        mlp.layerFloor?.at(-1) ?? null,
        mlp.multiplier,
        mlp.failure?.message ?? null,
      ]),
    }),
  }
}
