/** Each kind of mark as an ECharts series. Users' text reaches ECharts only as the text of a shape. */
import type { CustomSeriesRenderItemReturn } from 'echarts'
import type { Series } from './echarts'
import type { Figure, Label, Mark, Point } from './figure'
import { placeLabels } from './labels'
import { toPixel, type Box } from './layout'
import { colourOf, DASH_PATTERNS, GLYPH_PATHS, type Theme } from './palette'
import { canShow, fractionAlong } from './scales'

export const FONT = 'Inter Variable, Inter, Helvetica, Arial, sans-serif'

/** More dots than this are one shape, since each glyph is an element of the page. */
const MOST_GLYPHS = 500

export interface Canvas {
  figure: Figure
  box: Box
  theme: Theme
  /** The run that is lit up. */
  litRunId: number | null
}

type Shape = NonNullable<CustomSeriesRenderItemReturn>

const custom = (shape: Shape): Series => ({ type: 'custom', data: [[0, 0]], renderItem: () => shape })
const path = (pathData: string, style: object): Series =>
  custom({ type: 'path', shape: { pathData }, style } as Shape)

/** Whole pixels leave no seams between neighbours, and nothing is thinner than one. */
function boxPath([a, b]: Point[]): string {
  const [left, top] = [Math.round(Math.min(a[0], b[0])), Math.round(Math.min(a[1], b[1]))]
  const width = Math.max(1, Math.round(Math.max(a[0], b[0])) - left)
  const height = Math.max(1, Math.round(Math.max(a[1], b[1])) - top)
  return `M${left} ${top}h${width}v${height}h${-width}Z`
}

/** A round cap makes a dot of each stroke. Dots that would fall on the same spot are drawn once. */
function cloudPath(pixels: Point[]): string {
  return [...new Set(pixels.map(([x, y]) => `M${Math.round(x)} ${Math.round(y)}h0.1`))].join('')
}

function opacityOf(mark: Mark, { litRunId }: Canvas): number {
  const isDimmed = litRunId !== null && mark.runId !== undefined && mark.runId !== litRunId
  return (mark.opacity ?? 1) * (isDimmed ? 0.25 : 1)
}

function markSeries(mark: Exclude<Mark, { kind: 'labels' }>, canvas: Canvas): Series {
  const { figure, box, theme } = canvas
  const [colour, surface] = [colourOf(mark.ink, theme), colourOf('surface', theme)]
  const opacity = opacityOf(mark, canvas)
  const growth = mark.runId === canvas.litRunId ? 1.4 : 1
  const dashes = DASH_PATTERNS[mark.dash ?? 'solid']
  const pixels = (points: Point[]): Point[] => points.map((point) => toPixel(figure, box, point))
  const isKnown = (points: Point[]): boolean => !points.flat().some(Number.isNaN)
  const places = (points: Point[]): (number | null)[][] =>
    points.map(([x, y]) =>
      canShow(figure.x, x) && canShow(figure.y, y)
        ? [fractionAlong(figure.x, x), fractionAlong(figure.y, y)]
        : [null, null],
    )
  const glyph = (size: number): object => ({
    symbol: `path://${GLYPH_PATHS[mark.glyph ?? 'circle']}`,
    symbolSize: size * growth,
    symbolKeepAspect: true,
    itemStyle: {
      color: mark.hollow ? surface : colour,
      borderColor: colour,
      borderWidth: mark.hollow ? 1.3 : 0,
      opacity,
    },
  })
  switch (mark.kind) {
    case 'line':
      return {
        type: 'line',
        data: places(mark.points),
        ...glyph(6),
        showSymbol: mark.glyph !== undefined,
        lineStyle: { color: colour, width: (mark.size ?? 1.8) * growth, type: dashes, opacity },
      }
    case 'dots':
      if (mark.points.length > MOST_GLYPHS && !mark.glyph) {
        const shown = mark.points.filter(([x, y]) => canShow(figure.x, x) && canShow(figure.y, y))
        const style = {
          fill: 'none',
          stroke: colour,
          lineWidth: 0.7 * (mark.size ?? 9),
          lineCap: 'round',
          opacity,
        }
        return path(cloudPath(pixels(shown)), style)
      }
      return { type: 'scatter', data: places(mark.points), clip: false, ...glyph(mark.size ?? 9) }
    case 'area':
      return path(`M${pixels(mark.outline.filter((point) => isKnown([point]))).join('L')}Z`, {
        fill: colour,
        opacity,
      })
    case 'segments': {
      const lines = mark.segments.filter(isKnown).map((ends) => `M${pixels(ends).join('L')}`)
      return path(lines.join(''), {
        fill: 'none',
        stroke: colour,
        lineWidth: mark.size ?? 1,
        lineDash: dashes,
        opacity,
      })
    }
    case 'boxes':
      return path(
        mark.corners
          .filter(isKnown)
          .map((ends) => boxPath(pixels(ends)))
          .join(''),
        { fill: colour, opacity },
      )
  }
}

function labelSeries(marks: (Mark & { labels: Label[] })[], canvas: Canvas): Series {
  const { figure, box, theme } = canvas
  const wanted = marks.flatMap((mark) =>
    mark.labels.map((label) => ({ ...label, at: toPixel(figure, box, label.at), mark })),
  )
  const children = placeLabels(wanted, box).map(({ text, mark, centre: [x, y] }) => ({
    type: 'text' as const,
    style: {
      ...{ x, y, text, align: 'center', verticalAlign: 'middle', fontFamily: FONT, fontSize: 11 },
      ...{ fill: colourOf(mark.ink, theme), opacity: opacityOf(mark, canvas) },
      // A halo, so that a line behind it does not strike it through.
      ...{ stroke: colourOf('surface', theme), lineWidth: 3 },
    },
  }))
  return custom({ type: 'group', children } as Shape)
}

export function seriesOf(canvas: Canvas): Series[] {
  const { marks } = canvas.figure
  const drawn = marks.filter((mark) => mark.kind !== 'labels').map((mark) => markSeries(mark, canvas))
  const labels = labelSeries(
    marks.filter((mark) => mark.kind === 'labels'),
    canvas,
  )
  return [...drawn, labels].map((series, order) => ({
    ...series,
    z: 2 + order,
    silent: true,
    progressive: 0,
  }))
}
