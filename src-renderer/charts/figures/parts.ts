/** Marks and statistics that several figures share. */
import type { RunSummary } from '#shared/api/runs'
import type { Headline, Interval } from '#shared/contest/score-types'
import { formatInterval, formatPercent, formatScientific } from '#shared/format'
import type { Label, Mark, Point, Style, Tip } from '../figure'
import type { Scale } from '../scales'

/** With linear interpolation, as numpy's. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort()
  const place = share * (sorted.length - 1)
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]]
  return below + (above - below) * (place % 1)
}

export function byLayer(values: readonly (number | null)[]): Point[] {
  return values.map((value, index) => [index + 1, value ?? NaN])
}

/** A line on a log axis. Where it is zero or less, it breaks, and a marker sits on the foot of the axis. */
export function logLine(points: Point[], y: Scale, style: Style): Mark[] {
  const isShown = (index: number): boolean => points[index]?.[1] > 0
  const alone = points.filter((_, index) => isShown(index) && !isShown(index - 1) && !isShown(index + 1))
  const below = points.filter(([, value]) => value <= 0).map(([x]): Point => [x, y.min])
  const marks: Mark[] = [{ kind: 'line', points, ...style }]
  const { ink, runId, opacity } = style
  if (alone.length) marks.push({ kind: 'dots', points: alone, ink, runId, opacity, size: 5 })
  if (below.length) {
    marks.push({ kind: 'dots', points: below, ...belowStyle, ink, runId, opacity, legend: undefined })
    marks.push({ kind: 'dots', points: [], ...belowStyle, ink: 'muted' })
  }
  return marks
}

export const belowStyle = {
  glyph: 'below',
  hollow: true,
  size: 7,
  legend: 'Too small to resolve',
} as const satisfies Partial<Style>

export function band(lower: Point[], upper: Point[], style: Style): Mark {
  return { kind: 'area', outline: [...lower, ...upper.toReversed()], opacity: 0.16, ...style }
}

/** The grey zone under a noise floor, across the whole plot. */
export function noiseZone(floor: Point[], x: Scale, y: Scale, legend: string): Mark[] {
  if (!floor.some(([, value]) => value > 0)) return []
  const upper: Point[] = [[x.min, floor[0][1]], ...floor, [x.max, floor.at(-1)![1]]]
  return [
    band(
      [
        [x.min, y.min],
        [x.max, y.min],
      ],
      upper,
      { ink: 'muted', opacity: 0.18, legend },
    ),
  ]
}

export function verticalRule(at: number, y: Scale, style: Partial<Style> = {}): Mark {
  return {
    kind: 'segments',
    segments: [
      [
        [at, y.min],
        [at, y.max],
      ],
    ],
    ink: 'rule',
    ...style,
  }
}

export function horizontalRule(at: number, x: Scale, style: Partial<Style> = {}): Mark {
  return {
    kind: 'segments',
    segments: [
      [
        [x.min, at],
        [x.max, at],
      ],
    ],
    ink: 'rule',
    ...style,
  }
}

export function note(at: Point, text: string, side: Label['side']): Mark {
  return { kind: 'labels', labels: [{ at, text, side }], ink: 'muted' }
}

export const runLabel = ({ id, name }: Pick<RunSummary, 'id' | 'name'>): string => `#${id} ${name}`

/** The score alone where it has no interval, for a chart that then draws none. */
export const endsOf = ({ interval, correctedScore }: Headline): Interval =>
  interval ?? [correctedScore, correctedScore]

export function scoreRows(score: Headline): Tip['rows'] {
  return [
    { label: 'Score', value: formatScientific(score.correctedScore) },
    { label: '95% interval', value: score.interval ? formatInterval(score.interval) : 'unknown' },
    { label: 'MSE', value: formatScientific(score.correctedMse) },
    { label: 'C/B', value: formatPercent(score.utilization) },
    ...(score.failedMlps ? [{ label: 'Failed MLPs', value: String(score.failedMlps) }] : []),
  ]
}

export function runTip(run: RunSummary): Tip {
  const mark = run.mark ? [{ label: 'Mark', value: run.mark }] : []
  const fitted = run.fitted ? [{ label: 'Its numbers were chosen on', value: 'these MLPs' }] : []
  return {
    title: runLabel(run),
    rows: [...scoreRows(run), ...fitted, ...mark],
    note: run.hypothesis || undefined,
  }
}
