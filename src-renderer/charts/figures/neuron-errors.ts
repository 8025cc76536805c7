/** One MLP's errors, neuron by neuron. */
import { clamp } from '@vueuse/core'
import type { NeuronErrors } from '#shared/api/runs'
import { mean } from '#shared/contest/statistics'
import { formatNumber, formatPercent, formatScientific } from '#shared/format'
import type { Figure, Mark, Point, Tip } from '../figure'
import { nearestPlace } from '../layout'
import { countScale, exponentTick, linearScale, range } from '../scales'
import { horizontalRule, quantile } from './parts'

/** Colours on each side of zero. */
const LEVELS = 8

export interface HeatmapOptions {
  /** Orders each layer's neurons by their true mean. */
  sorted: boolean
  /** Colours each layer relative to its own root mean square error. */
  perLayer: boolean
}

function neuronTip({ truth, errors }: NeuronErrors, layer: number, neuron: number): Tip {
  const rows = [
    { label: 'True mean', value: formatNumber(truth[layer][neuron], 4) },
    { label: 'Prediction − truth', value: formatScientific(errors[layer]?.[neuron]) },
  ]
  return { title: `Layer ${layer + 1}, neuron ${neuron + 1}`, rows }
}

function readingOf({ draws }: NeuronErrors): string {
  if (draws === null) return 'Nothing is drawn at random, so all that is not the noise of the truth is bias.'
  return draws === 1
    ? 'This is one random draw, whose luck can colour a whole row.'
    : `This is the mean of ${draws} random draws, which still holds some of their luck.`
}

export function errorHeatmap(neurons: NeuronErrors, { sorted, perLayer }: HeatmapOptions): Figure {
  const { truth, errors } = neurons
  const [depth, width] = [truth.length, truth[0].length]
  const orders = truth.map((means) =>
    sorted ? range(width).sort((a, b) => means[a] - means[b]) : range(width),
  )
  const values = errors.map((row) => {
    const unit = row && perLayer ? Math.sqrt(mean(row.map((error) => error ** 2))) || 1 : 1
    return row?.map((error) => error / unit) ?? []
  })
  // A few outliers would otherwise wash out the rest.
  const limit = perLayer
    ? 3
    : Number(quantile(values.flat().filter(Number.isFinite).map(Math.abs), 0.99).toPrecision(1)) || 1
  const levels = range(2 * LEVELS + 1, -LEVELS)
  const cells = levels.map((): [Point, Point][] => [])
  values.forEach((row, layer) => {
    if (row.length)
      cells[LEVELS].push([
        [0.5, layer + 0.5],
        [width + 0.5, layer + 1.5],
      ])
    orders[layer].forEach((neuron, place) => {
      const level = Math.round(clamp(row[neuron] / limit, -1, 1) * LEVELS)
      if (level)
        cells[LEVELS + level].push([
          [place + 0.5, layer + 0.5],
          [place + 1.5, layer + 1.5],
        ])
    })
  })
  const end = perLayer ? `${limit} rms` : exponentTick(limit)
  return {
    title: 'Signed error',
    caption: `Prediction less truth for every neuron. ${readingOf(neurons)}`,
    x: countScale(sorted ? 'Neuron, ranked by true mean' : 'Neuron', width),
    y: { ...countScale('Layer', depth), downward: true },
    // The largest go on top, where cells are narrower than a pixel.
    marks: levels
      .toSorted((a, b) => Math.abs(a) - Math.abs(b))
      .map((level): Mark => ({ kind: 'boxes', corners: cells[LEVELS + level], ink: level / LEVELS })),
    ramp: { from: `−${end}`, to: `+${end}`, inks: levels.map((level) => level / LEVELS) },
    layers: { axis: 'y', depth },
    tipAt: ([x, y]) => {
      const layer = nearestPlace(y, depth) - 1
      return neuronTip(neurons, layer, orders[layer][nearestPlace(x, width) - 1])
    },
    table: () => ({
      columns: [
        'Layer',
        'Neuron',
        ...(sorted ? ['Rank by true mean'] : []),
        'True mean',
        'Error',
        ...(perLayer ? ["Error over the layer's rms"] : []),
      ],
      rows: orders.flatMap((order, layer) =>
        order.map((neuron, place) => [
          ...[
            layer + 1,
            neuron + 1,
            ...(sorted ? [place + 1] : []),
            truth[layer][neuron],
            errors[layer]?.[neuron] ?? null,
          ],
          ...(perLayer ? [values[layer][neuron] ?? null] : []),
        ]),
      ),
    }),
  }
}

function scaleCaption({ errors, draws, scales }: NeuronErrors, layer: number): string {
  const best = scales[layer - 1]
  if (!errors[layer - 1]) return 'This block does not estimate this layer.'
  if (best)
    return `A scale of ${formatNumber(best.scale, 5)} would remove ${formatPercent(best.removed)} of ${draws ? "one draw's" : 'this'} error.`
  if (draws === 1) return 'One random draw cannot tell a bias from luck. Run it with repeats.'
  return `Any slope is within ${draws ? `the luck of these ${draws} draws` : "the truth's noise"}, so no scale is known to help.`
}

export function residuals(neurons: NeuronErrors, layer: number): Figure {
  const truth = neurons.truth[layer - 1]
  const errors = neurons.errors[layer - 1] ?? []
  const points = errors.map((error, neuron): Point => [truth[neuron], error])
  const x = linearScale('True mean', [0, ...truth])
  const y = linearScale('Prediction − truth', [0, ...errors])
  const marks: Mark[] = [
    horizontalRule(0, x),
    { kind: 'dots', points, ink: 'blue', size: 4.5, opacity: 0.6, legend: 'One neuron' },
  ]
  const scale = neurons.scales[layer - 1]?.scale
  if (scale) {
    const trend: Point[] = [
      [0, 0],
      [x.max, x.max * (1 / scale - 1)],
    ]
    marks.push({
      kind: 'line',
      points: trend,
      ink: 'text',
      dash: 'dashed',
      size: 1.2,
      legend: 'What a scale can remove',
    })
  }
  return {
    title: `Residuals at layer ${layer}`,
    caption: scaleCaption(neurons, layer),
    x,
    y,
    marks,
    targets: points.map((at, neuron) => ({ at, tip: neuronTip(neurons, layer - 1, neuron) })),
    table: () => ({
      columns: ['Neuron', 'True mean', 'Error'],
      rows: points.map((point, neuron) => [neuron + 1, ...point]),
    }),
  }
}
