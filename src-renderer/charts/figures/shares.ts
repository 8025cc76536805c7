/** Which layers make the last layer's error. */
import type { Change, Explanation } from '#shared/api/explanation'
import { changeFinding, formatChange, formatShare, shareFinding } from '#shared/explanation/words'
import type { Interval } from '#shared/contest/score-types'
import { formatCount, formatScientific } from '#shared/format'
import type { Figure, Mark, Point } from '../figure'
import { linearScale, percentTick } from '../scales'
import { layerParts } from './by-layer'
import { horizontalRule } from './parts'

/** Null for a layer that has none. */
type Bar = { value: number; interval: Interval | null } | null

/** A bar spans the layers with no real means before its own, since it holds their shares too. */
function barFigure(
  bars: Bar[],
  name: string,
  format: (value: number) => string,
): Omit<Figure, 'title' | 'caption'> {
  const known = bars.flatMap((bar, at) => (bar ? { ...bar, layer: at + 1 } : []))
  const spanned = known.map((bar, at) => ({ ...bar, from: (known[at - 1]?.layer ?? 0) + 1 }))
  const boxes = (sign: number): [Point, Point][] =>
    spanned
      .filter(({ value }) => Math.sign(value) === sign)
      .map(({ from, layer, value }) => [
        [from - 0.38, 0],
        [layer + 0.38, value],
      ])
  const whiskers = spanned.flatMap(({ from, layer, interval }) =>
    interval ? [interval.map((end): Point => [(from + layer) / 2, end]) as [Point, Point]] : [],
  )
  const parts = layerParts(
    [
      { name, values: bars.map((bar) => bar?.value ?? null) },
      { name: '95% from', values: bars.map((bar) => bar?.interval?.[0] ?? null) },
      { name: '95% to', values: bars.map((bar) => bar?.interval?.[1] ?? null) },
    ],
    (value) => (value === null ? 'unknown' : format(value)),
  )
  const marks: Mark[] = [
    { kind: 'boxes', corners: boxes(1), ink: 'vermilion' },
    { kind: 'boxes', corners: boxes(-1), ink: 'blue' },
    horizontalRule(0, parts.x),
  ]
  if (whiskers.length > 0)
    marks.push({ kind: 'segments', segments: whiskers, ink: 'text', legend: '95% over the MLPs' })
  const ends = known.flatMap(({ value, interval }) => [value, ...(interval ?? [])])
  return { ...parts, y: linearScale(name, [0, ...ends], percentTick), marks }
}

export function errorShares(explanation: Explanation): Figure {
  const { layers, mse, mlpCount } = explanation
  const bars = layers.map((layer): Bar => (layer?.share == null ? null : { ...layer, value: layer.share }))
  return {
    title: 'Share of the error by layer',
    caption: `${shareFinding(explanation)} The last layer's MSE is ${formatScientific(mse)} on ${formatCount(mlpCount, 'MLP')}, without the truth's noise.`,
    ...barFigure(bars, 'Share', formatShare),
  }
}

export function errorChanges(against: NonNullable<Explanation['against']>): Figure {
  const barOf = (layer: Change | null): Bar => layer && { ...layer, value: layer.change }
  return {
    title: 'Change by layer',
    caption: changeFinding(against),
    ...barFigure(against.layers.map(barOf), 'Change', formatChange),
  }
}
