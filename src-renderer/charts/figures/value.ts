/** One published value of one MLP: by layer, against a sample, and against each neuron's new error. */
import { PAIRED_NEURONS, type InspectedValue } from '#shared/api/values'
import { SHAPES, slopeOf, type ShapeName, type Slope } from '#shared/explanation/slope'
import { mean } from '#shared/contest/statistics'
import { formatInteger, formatInterval, formatNumber, formatPercent } from '#shared/format'
import type { Figure, Mark, Point, Target } from '../figure'
import { seriesStyle } from '../palette'
import { linearScale, shorten } from '../scales'
import { layerParts } from './by-layer'
import { byLayer, horizontalRule, noiseZone } from './parts'

const short = (value: number | null): string => formatNumber(value, 3)
const rms = (values: readonly number[] | null | undefined): number | null =>
  values?.length ? Math.sqrt(mean(values.map((value) => value ** 2))) : null
const gapsOf = ({ own, sampled }: InspectedValue['layers'][number]): number[] | null =>
  own && sampled && own.map((value, at) => value - sampled.entries[at])

const ENTRIES: Record<InspectedValue['entries'], string> = {
  whole: 'its entries',
  pairs: `the pairs among the first ${PAIRED_NEURONS} neurons`,
  sums: 'its sums over all axes but the last',
}

export function valueByLayer({ name, entries, layers, samples }: InspectedValue): Figure {
  const columns = [
    { name: "The block's", values: layers.map(({ own }) => rms(own)) },
    { name: 'Sampled', values: layers.map(({ sampled }) => rms(sampled?.entries)) },
    { name: 'Their difference', values: layers.map((layer) => rms(gapsOf(layer))) },
  ].filter(({ values }) => values.some((value) => value !== null))
  const noise = layers.map(({ sampled }) => sampled?.noise ?? null)
  const parts = layerParts([...columns, { name: 'Sampling noise', values: noise }], short)
  const y = linearScale('Typical size (rms)', [0, ...columns.flatMap(({ values }) => values)], short)
  const source =
    noise[0] === null ? 'No sample gives this value.' : `The sample has ${formatInteger(samples)} inputs.`
  return {
    title: `${shorten(name, 40)} by layer`,
    caption: `The root mean square of ${ENTRIES[entries]}. ${source}`,
    ...{ ...parts, y },
    marks: [
      ...noiseZone(byLayer(noise), parts.x, y, 'Sampling noise'),
      ...columns.map(({ name: legend, values }, at): Mark => ({
        kind: 'line',
        points: byLayer(values),
        ...seriesStyle(at),
        legend,
      })),
    ],
  }
}

interface Scatter {
  /** What each point is, and its two axes. */
  columns: [each: string, x: string, y: string]
  points: Point[]
  /** Of a line through the origin. */
  trend?: { slope: number; legend: string }
}

function scatter({ columns, points, trend }: Scatter): Omit<Figure, 'title' | 'caption'> {
  const [each, ...axes] = columns
  const [x, y] = axes.map((title, axis) =>
    linearScale(
      title,
      points.map((point) => point[axis]),
      short,
    ),
  )
  const marks: Mark[] = [horizontalRule(0, x), { kind: 'dots', points, ink: 'blue', size: 4.5, opacity: 0.6 }]
  if (trend) {
    const ends = [x.min, x.max].map((end): Point => [end, end * trend.slope]) as [Point, Point]
    marks.push({
      kind: 'segments',
      segments: [ends],
      ink: 'text',
      dash: 'dashed',
      size: 1.2,
      legend: trend.legend,
    })
  }
  const targets = points.map((at, index): Target => ({
    at,
    tip: {
      title: `${each} ${index + 1}`,
      rows: axes.map((label, axis) => ({ label, value: formatNumber(at[axis], 4) })),
    },
  }))
  return {
    x,
    y,
    marks,
    targets,
    table: () => ({ columns, rows: points.map((point, at) => [at + 1, ...point]) }),
  }
}

/** Null unless the layer has both. */
export function valueAgainstSample({ entries, layers }: InspectedValue, layer: number): Figure | null {
  const { sampled } = layers[layer - 1]
  const gaps = gapsOf(layers[layer - 1])
  if (!gaps || !sampled) return null
  const gap = rms(gaps) ?? 0
  const finding = gap > 2 * sampled.noise ? 'so the block is off' : 'which could explain that'
  return {
    title: `Against the sample at layer ${layer}`,
    caption: `They differ by ${short(gap)} (rms). The sample's noise is about ${short(sampled.noise)}, ${finding}.`,
    ...scatter({
      columns: [entries === 'pairs' ? 'Pair' : 'Neuron', 'Sampled', "The block's − sampled"],
      points: gaps.map((each, at) => [sampled.entries[at], each]),
    }),
  }
}

function slopeCaption({ slope, interval, removed, isClear }: Slope): string {
  const fitted = `${short(slope)} (${formatInterval(interval, short)})`
  return isClear
    ? `Adding this term times ${fitted} to the mean would remove ${formatPercent(removed)} of this layer's new error, on this MLP.`
    : `The slope, ${fitted}, could be chance.`
}

/** Null unless the layer has the value for each neuron. */
export function valueAgainstError(
  { name, layers }: InspectedValue,
  layer: number,
  shape: ShapeName,
): Figure | null {
  const { newError } = layers[layer - 1]
  const fit = slopeOf(layers[layer - 1], shape)
  if (!fit) return null
  return {
    title: `Against the new error at layer ${layer}`,
    caption: slopeCaption(fit),
    ...scatter({
      columns: ['Neuron', `${shorten(name)} ${SHAPES[shape].title}`, 'New error (truth − estimate)'],
      points: fit.terms.map((term, at) => [term, newError[at]]),
      trend: fit.isClear ? { slope: fit.slope, legend: 'What the term can remove' } : undefined,
    }),
  }
}
