import { pathOf } from '#shared/api/method'
import type { Dimension, Scaling, ScalingCurve, ScalingPoint } from '#shared/api/studies'
import { formatNumber, formatScientific } from '#shared/format'
import { exponentText, measureTitles, omissionOf } from '#shared/scaling-words'
import type { Figure, Mark, Point } from '../figure'
import { seriesStyle } from '../palette'
import { logScale } from '../scales'
import { endsOf, scoreRows } from './parts'

type Measure = 'mse' | 'score'

/** Beyond this many, curves lose their legend. */
const MOST_NAMED = 8
const MOST_TICKS = 10

/** Log against log, where a power law is a straight line. Plain sampling with as many FLOPs has the same multiplier. */
export function scalingFigure(
  { request, points, curves }: Scaling,
  over: Dimension,
  measure: Measure,
): Figure {
  const unit = ({ score }: ScalingPoint): number => (measure === 'mse' ? 1 : score!.multiplier)
  const own = (point: ScalingPoint): Point => [point[over], unit(point) * point.score!.correctedMse]
  const sampled = (point: ScalingPoint): Point => [point[over], unit(point) * point.samplingMse!]
  const whisker = (point: ScalingPoint): Point[] =>
    endsOf(point.score!).map((end) => [point[over], (unit(point) * end) / point.score!.multiplier])
  const usableOf = (curve: ScalingCurve): ScalingPoint[] =>
    curve.points.filter((index) => !curve.leftOut.includes(index)).map((index) => points[index])

  const shown = curves.filter((curve) => curve.over === over)
  const usable = shown.flatMap(usableOf)
  const sizes = [...new Set(request[over])].sort((a, b) => a - b)
  const x = logScale(over === 'width' ? 'Width' : 'Depth', sizes, formatNumber)
  if (sizes.length <= MOST_TICKS) x.ticks = sizes.map((value) => ({ value, label: formatNumber(value) }))
  const y = logScale(
    measureTitles[measure],
    usable.flatMap((point) => [own(point)[1], sampled(point)[1], whisker(point)[1][1]]),
  )

  const marks = shown.flatMap((curve, index): Mark[] => {
    const [{ ink, glyph = 'circle' }, some, law] = [
      seriesStyle(index),
      usableOf(curve),
      curve.laws?.[measure],
    ]
    const name = `${curve.name || request.pipeline.name}${law ? `: exponent ${exponentText(law)}` : ''}`
    const line = law
      ? some.map((point): Point => [point[over], law.factor * point[over] ** law.exponent])
      : []
    const baseline = shown.length > 1 ? ink : 'muted'
    return [
      {
        kind: 'line',
        points: some.map(sampled),
        ink: baseline,
        dash: 'dashed',
        legend: index ? undefined : 'Plain sampling, at equal FLOPs',
      },
      { kind: 'dots', points: some.map(sampled), ink: baseline, hollow: true, size: 6 },
      { kind: 'line', points: line, ink, opacity: 0.6 },
      { kind: 'segments', segments: some.map((point) => whisker(point) as [Point, Point]), ink },
      {
        kind: 'dots',
        points: some.map(own),
        ink,
        glyph,
        size: 9,
        legend: shown.length <= MOST_NAMED ? name : undefined,
      },
    ]
  })
  return {
    title: `${measureTitles[measure]} against ${over}`,
    caption:
      "The line is the fitted power law. Bars are 95% intervals on these MLPs, and the exponent's also covers the choice of MLPs.",
    x,
    y,
    marks,
    targets: usable.map((point) => ({
      at: own(point),
      tip: {
        title: `${point.width}×${point.depth}`,
        rows: [
          ...scoreRows(point.score!),
          { label: 'B', value: formatScientific(point.flopBudget) },
          { label: measureTitles.sampling, value: formatScientific(point.samplingMse) },
        ],
      },
    })),
    table: () => ({
      columns: [
        'Width',
        'Depth',
        ...request.axes.map(pathOf),
        'B',
        'FLOPs',
        'Score',
        'MSE',
        measureTitles.sampling,
        'Remark',
      ],
      rows: points.map((point) => {
        const { width, depth, values, flopBudget, flops, score, samplingMse } = point
        return [
          width,
          depth,
          ...values,
          flopBudget,
          flops,
          score && score.correctedScore,
          score && score.correctedMse,
          samplingMse,
          omissionOf(point),
        ]
      }),
    }),
  }
}
