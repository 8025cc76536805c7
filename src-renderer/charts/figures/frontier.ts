import type { RunSummary } from '#shared/api/runs'
import { describeBasis, type Basis } from '#shared/contest/basis'
import { publishedCaveat, publishedScores, type PublishedScore } from '#shared/contest/published'
import type { Headline } from '#shared/contest/score-types'
import { formatPercent, formatScientific } from '#shared/format'
import { FREE_SHARE } from '#shared/meter/bill'
import type { Figure, Mark, Point, Target } from '../figure'
import { runStyle, seriesStyle } from '../palette'
import { exponentTick, logScale, percentTick, shorten, type Scale } from '../scales'
import { belowStyle, note, runLabel, runTip, scoreRows, verticalRule } from './parts'

export interface Curve {
  name: string
  points: { name: string; score: Headline }[]
}

export interface Frontier {
  /** Runs of any other round are left out, since their errors mean something else. */
  roundLabel: string
  /** What the figures of `runs` and `others` are on. */
  basis?: Basis
  /** Drawn in their colours, and named. */
  runs: readonly RunSummary[]
  /** Drawn in grey. They count towards the front. */
  others?: readonly RunSummary[]
  /** Sweeps. */
  curves?: readonly Curve[]
}

/** An error that the truth cannot resolve is placed at the most that it may be. */
function placeOf(score: Headline): Point {
  return [score.utilization, score.resolved ? score.correctedMse : score.interval![1] / score.multiplier]
}

/** The points that no other beats on both cost and error, cheapest first. */
export function paretoFront(points: readonly Point[]): Point[] {
  const front: Point[] = []
  for (const point of points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (point[1] < (front.at(-1)?.[1] ?? Infinity)) front.push(point)
  }
  return front
}

/** Along each, the score is the same: flat while compute is free, then falling as 1 / (C/B). */
function equalScoreLines(x: Scale, y: Scale): Mark[] {
  const decades = y.ticks.filter(({ label }) => /^1(e|0*$)/.test(label))
  const scores = (decades.length > 1 ? decades : y.ticks).map(({ value }) =>
    Number((value * FREE_SHARE).toPrecision(6)),
  )
  const segments = scores.flatMap((score): [Point, Point][] => {
    const knee: Point = [FREE_SHARE, score / FREE_SHARE]
    const end = Math.min(1, score / y.min)
    return [
      [[x.min, knee[1]], knee],
      [knee, [end, score / end]],
    ]
  })
  const labels = scores
    .filter((score) => score / FREE_SHARE < y.max)
    .map((score) => ({
      at: [x.min, score / FREE_SHARE] as const,
      text: `score ${exponentTick(score)}`,
      side: 'top-right' as const,
    }))
  return [
    { kind: 'segments', segments, ink: 'rule', dash: 'dotted', legend: 'Equal score' },
    { kind: 'labels', labels, ink: 'muted', opacity: 0.85 },
  ]
}

/** It always shows both 10% and 100%. */
function costScale(utilizations: number[]): Scale {
  const scale = logScale('C/B', [0.03, 1, ...utilizations], percentTick)
  const max = 1.25 * utilizations.reduce((a, b) => Math.max(a, b), 1)
  return { ...scale, max, ticks: scale.ticks.filter(({ value }) => value <= max) }
}

function publishedTarget({ author, method, mse, utilization, score, source }: PublishedScore): Target {
  const rows = [
    { label: 'Score', value: formatScientific(score) },
    { label: 'MSE', value: formatScientific(mse) },
    { label: 'C/B', value: formatPercent(utilization) },
  ]
  return {
    at: [utilization, mse],
    tip: { title: `${author}: ${method}`, rows, note: `${publishedCaveat} Source: ${source}.` },
  }
}

export function frontier({ roundLabel, basis, curves = [], ...given }: Frontier): Figure {
  const isHere = (run: RunSummary): boolean => run.roundLabel === roundLabel && run.utilization > 0
  const runs = given.runs.filter(isHere)
  const rest = (given.others ?? []).filter(
    (other) => isHere(other) && !runs.some(({ id }) => id === other.id),
  )
  const swept = curves.flatMap((curve) =>
    curve.points.map((point) => ({ ...point, name: `${curve.name}: ${point.name}` })),
  )
  // A few dead ends would otherwise squeeze all that matters into a corner.
  const worst = Math.max(
    0,
    ...[...runs, ...swept.map(({ score }) => score)].map((score) => placeOf(score)[1]),
  )
  const others = rest.filter((other) => !worst || placeOf(other)[1] <= 3 * worst)
  const published = publishedScores.filter(({ round }) => round === roundLabel)
  const targets: Target[] = [
    ...[...runs, ...others].map((run) => ({
      at: placeOf(run),
      runId: run.id,
      // Of thousands of runs, only a few are ever pointed at.
      get tip() {
        return runTip(run)
      },
    })),
    ...swept.map(({ name, score }) => ({ at: placeOf(score), tip: { title: name, rows: scoreRows(score) } })),
    ...published.map(publishedTarget),
  ]
  const x = costScale(targets.map(({ at }) => at[0]))
  const y = logScale(
    'Final-layer MSE',
    targets.map(({ at }) => at[1]),
  )

  const scores = [...runs, ...others, ...swept.map(({ score }) => score)]
  const front = paretoFront(scores.filter(({ failedMlps }) => !failedMlps).map(placeOf))
  const stairs = front.flatMap((point, index): Point[] => [point, [front[index + 1]?.[0] ?? 1, point[1]]])
  const [equalScores, scoreLabels] = equalScoreLines(x, y)
  const marks: Mark[] = [
    {
      kind: 'boxes',
      corners: [
        [
          [x.min, y.min],
          [FREE_SHARE, y.max],
        ],
      ],
      ink: 'green',
      opacity: 0.05,
    },
    equalScores,
    verticalRule(FREE_SHARE, y),
    verticalRule(1, y),
    { kind: 'line', points: stairs, ink: 'muted', size: 1.2, legend: 'Pareto front' },
    ...others.slice(0, 1).map((): Mark => ({
      kind: 'dots',
      points: others.map(placeOf),
      ink: 'muted',
      opacity: 0.5,
      size: 6,
      legend: 'Other runs',
    })),
    ...published.slice(0, 1).map((): Mark => ({
      kind: 'dots',
      points: published.map(({ utilization, mse }) => [utilization, mse]),
      ...{ ink: 'muted', glyph: 'diamond', hollow: true, size: 8, legend: 'Published, on other MLPs' },
    })),
    ...curves.map(({ name, points }, index): Mark => ({
      kind: 'line',
      points: points.map(({ score }) => placeOf(score)),
      ...seriesStyle(index),
      legend: name,
    })),
    ...runs.flatMap((run): Mark[] => [
      {
        kind: 'dots',
        points: [placeOf(run)],
        ...(!run.resolved && belowStyle),
        ...runStyle(run.id),
        size: 10,
        legend: runLabel(run),
      },
      {
        kind: 'labels',
        labels: [{ at: placeOf(run), text: shorten(run.name, 20), side: 'top-right' }],
        ...runStyle(run.id),
      },
    ]),
    {
      kind: 'labels',
      labels: published.map(({ author, utilization, mse }) => ({
        at: [utilization, mse],
        text: author,
        side: 'bottom',
      })),
      ink: 'muted',
    },
    note([FREE_SHARE, y.max], 'free', 'bottom-left'),
    scoreLabels,
  ]
  return {
    title: 'Cost and error',
    caption: `Cost counts only past 10%. Plain sampling runs parallel to the equal-score lines.${basis ? ` ${describeBasis(basis)}` : ''}`,
    x,
    y: { ...y, grid: false },
    marks,
    targets,
    table: () => ({
      columns: ['Kind', 'Name', 'C/B', 'MSE', 'Score'],
      rows: [
        ...[...runs, ...others].map((run) => [
          'run',
          runLabel(run),
          run.utilization,
          run.correctedMse,
          run.correctedScore,
        ]),
        ...swept.map(({ name, score }) => [
          'sweep',
          name,
          score.utilization,
          score.correctedMse,
          score.correctedScore,
        ]),
        ...published.map(({ author, utilization, mse, score }) => [
          'published, on other MLPs',
          author,
          utilization,
          mse,
          score,
        ]),
      ],
    }),
  }
}
