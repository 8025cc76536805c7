import { clamp } from '@vueuse/core'
import type { Fit } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import type { Sweep, SweepPoint, SweepValue } from '#shared/api/studies'
import { outcomeWords } from '#shared/contest/family'
import { formatNumber, formatScientific } from '#shared/format'
import { formatValue } from '#shared/values'
import type { Figure, Mark, Point } from '../figure'
import { seriesStyle } from '../palette'
import { fixedScale, logScale, nameScale, type Scale } from '../scales'
import type { Curve } from './frontier'
import { band, endsOf, horizontalRule, logLine, scoreRows } from './parts'
import { ratioRows, ratioScale } from './ratios'

/** Beyond this many, curves lose their legend and their bands. */
const MOST_NAMED = 8

type Scored = SweepPoint & { score: object }

export const axisNames = ({ request }: Sweep): string[] => request.axes.map(pathOf)

const settingOf = (sweep: Sweep, { values }: SweepPoint): string =>
  axisNames(sweep)
    .map((name, index) => `${name} = ${formatValue(values[index])}`)
    .join(', ')

/** The scored points in order along `axis`: one group for each setting of the other axes. */
function groupsAlong(sweep: Sweep, axis: number): Map<string, Scored[]> {
  const names = axisNames(sweep)
  const groups = new Map<string, Scored[]>()
  const scored = sweep.points.filter((point): point is Scored => point.score !== null)
  for (const point of scored.sort((a, b) => Number(a.values[axis]) - Number(b.values[axis]) || 0)) {
    const others = point.values.flatMap((value, index) =>
      index === axis ? [] : `${names[index]} = ${formatValue(value)}`,
    )
    const name = others.join(', ') || sweep.request.pipeline.name
    groups.set(name, [...(groups.get(name) ?? []), point])
  }
  return groups
}

export function sweepCurves(sweep: Sweep, axis: number): Curve[] {
  const axisName = axisNames(sweep)[axis]
  return [...groupsAlong(sweep, axis)].map(([name, points]) => ({
    name,
    points: points.map(({ values, score }) => ({
      name: `${axisName} = ${formatValue(values[axis])}`,
      score,
    })),
  }))
}

/** Log where the values are spaced geometrically, and names where they are not numbers. */
function valueScale(title: string, values: SweepValue[]): Scale & { place: (value: SweepValue) => number } {
  if (values.length < 2 || !values.every((value) => typeof value === 'number')) {
    return { ...nameScale(values.map(formatValue), title), place: (value) => values.indexOf(value) }
  }
  const sorted = values.toSorted((a, b) => a - b)
  const [low, middle, high] = [sorted[0], sorted[(sorted.length - 1) >> 1], sorted.at(-1)!]
  const margin = (high - low) / 40 || 1
  const isLog = low > 0 && high / low >= 8 && sorted.length > 2 && middle < (low + high) / 3.5
  return {
    ...(isLog ? logScale(title, values, formatNumber) : fixedScale(title, low - margin, high + margin)),
    place: Number,
  }
}

export function sweepFigure(sweep: Sweep, axis: number): Figure {
  const names = axisNames(sweep)
  const groups = [...groupsAlong(sweep, axis)]
  const scored = groups.flatMap(([, points]) => points)
  const { place, ...x } = valueScale(names[axis], sweep.request.axes[axis].values)
  const y = logScale(
    'Score',
    scored.flatMap(({ score }) => [
      score.correctedScore,
      endsOf(score)[1],
      Math.max(endsOf(score)[0], score.correctedScore / 3),
    ]),
  )
  const placeOf = ({ values, score }: Scored): Point => [
    place(values[axis]),
    Math.max(y.min, score.correctedScore),
  ]
  const isFew = groups.length <= MOST_NAMED
  const marks = groups.flatMap(([name, points], index): Mark[] => {
    const style = seriesStyle(index)
    const along = (read: (point: Scored) => number): Point[] =>
      points.map((point) => [place(point.values[axis]), read(point)])
    const [lower, upper] = [0, 1].map((end) => along(({ score }) => endsOf(score)[end]))
    return [
      ...(isFew ? [band(lower, upper, { ink: style.ink, legend: index ? undefined : '95% interval' })] : []),
      ...logLine(
        along(({ score }) => score.correctedScore),
        y,
        { ...style, legend: isFew ? name : undefined },
      ),
    ]
  })
  const best = scored.find((point) => point === sweep.points[sweep.best ?? -1])
  const swept = sweep.request.axes[axis].values.filter((value) => typeof value === 'number')
  const isAtEnd =
    swept.length > 2 && [Math.min(...swept), Math.max(...swept)].includes(best?.values[axis] as number)
  if (best)
    marks.push({
      kind: 'dots',
      points: [placeOf(best)],
      ink: 'text',
      glyph: 'star',
      size: 14,
      legend: 'Best',
    })
  return {
    title: `Score against ${names[axis]}`,
    caption: best
      ? `Best: ${formatScientific(best.score.correctedScore)} at ${settingOf(sweep, best)}${isAtEnd ? ', which is an end of the range' : ''}. It was chosen on these MLPs, so judge it on fresh ones.`
      : 'Every point is scored on the same MLPs and draws.',
    x,
    y,
    marks,
    targets: scored.map((point) => ({
      at: placeOf(point),
      tip: { title: settingOf(sweep, point), rows: scoreRows(point.score) },
    })),
    table: () => ({
      columns: [...names, 'Score', 'Interval from', 'Interval to', 'MSE', 'C/B', 'Problem'],
      rows: sweep.points.map(({ values, score, problem }) => [
        ...values,
        ...(score
          ? [score.correctedScore, ...endsOf(score), score.correctedMse, score.utilization]
          : Array<null>(5).fill(null)),
        problem,
      ]),
    }),
  }
}

/** Each point over the pipeline as it stands, on the same MLPs and draws. Points that fail are left out. */
export function sweepRatios(sweep: Sweep, axis: number): Figure {
  const names = axisNames(sweep)
  const groups = [...groupsAlong(sweep, axis)].map(
    ([name, points]) =>
      [name, points.filter(({ score, pairing }) => pairing?.ratio && !score.failedMlps)] as const,
  )
  const paired = groups.flatMap(([, points]) => points)
  const { place, ...x } = valueScale(names[axis], sweep.request.axes[axis].values)
  // A very wide interval would flatten the curve.
  const ends = paired.flatMap(
    ({ pairing }) =>
      pairing!.interval?.map((end) => clamp(end, pairing!.ratio! / 3, pairing!.ratio! * 3)) ?? [],
  )
  const y = ratioScale(
    'Score ratio',
    paired.map(({ pairing }) => ({ ...pairing!, interval: null })),
    ends,
  )
  const at = ({ values, pairing }: Scored): Point => [place(values[axis]), pairing!.ratio!]
  const isDecided = ({ pairing }: Scored): boolean =>
    pairing!.outcome === 'better' || pairing!.outcome === 'worse'
  const marks = groups.flatMap(([name, points], index): Mark[] => {
    const { ink, dash } = seriesStyle(index)
    const isFew = groups.length <= MOST_NAMED
    const [lower, upper] = [0, 1].map((end) =>
      points.map((point): Point => [at(point)[0], (point.pairing!.interval ?? [y.min, y.max])[end]]),
    )
    return [
      ...(isFew ? [band(lower, upper, { ink })] : []),
      {
        kind: 'line',
        points: points.map(at),
        ink,
        dash,
        legend: isFew && groups.length > 1 ? name : undefined,
      },
      {
        kind: 'dots',
        points: points.filter(isDecided).map(at),
        ink,
        size: 7,
        legend: index ? undefined : 'Better or worse',
      },
      {
        kind: 'dots',
        points: points.filter((point) => !isDecided(point)).map(at),
        ink,
        size: 7,
        hollow: true,
        legend: index ? undefined : 'No clear difference',
      },
    ]
  })
  return {
    title: 'Paired with the pipeline as it stands',
    caption: `It scores ${formatScientific(sweep.baseline?.correctedScore)}, and a point below 1 does better. The intervals of all the points hold together, 95% of the time.`,
    x,
    y,
    marks: [horizontalRule(1, x, { ink: 'muted' }), ...marks],
    targets: paired.map((point) => ({
      at: at(point),
      tip: {
        title: settingOf(sweep, point),
        rows: ratioRows(point.pairing!),
        note: outcomeWords[point.pairing!.outcome],
      },
    })),
    table: () => ({
      columns: [...names, 'Ratio', 'Interval from', 'Interval to', 'Outcome'],
      rows: sweep.points.map(({ values, pairing }) => [
        ...values,
        pairing?.ratio ?? null,
        ...(pairing?.interval ?? [null, null]),
        pairing?.outcome ?? null,
      ]),
    }),
  }
}

export function fitHistory({ history }: Fit): Figure {
  const points = history.map((score, step): Point => [step, score])
  const x = fixedScale('Step', -0.2, Math.max(1, history.length - 1) + 0.2)
  const y = logScale('Training score', history)
  return {
    title: 'Training score by step',
    caption: 'On the training MLPs, so it flatters the result.',
    x: { ...x, ticks: x.ticks.filter(({ value }) => Number.isInteger(value)) },
    y,
    marks: logLine(points, y, seriesStyle(0)),
    targets: points.map((at) => ({
      at,
      tip: { title: `Step ${at[0]}`, rows: [{ label: 'Training score', value: formatScientific(at[1]) }] },
    })),
    table: () => ({ columns: ['Step', 'Training score'], rows: points.map((point) => [...point]) }),
  }
}
