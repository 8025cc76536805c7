/** One MLP's errors, neuron by neuron. */
import { clamp } from '@vueuse/core'
import type { NeuronErrors } from '#shared/api/runs'
import { dot, mean } from '#shared/contest/statistics'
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
    caption: 'Prediction less truth for every neuron. One colour along a row is a bias; speckle is noise.',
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

/** The factor on a prediction that leaves the least squared error, and the share of it that goes. */
export function bestScale(truth: number[], errors: number[]): { scale: number; removed: number } {
  const predictions = truth.map((mean, neuron) => mean + errors[neuron])
  const overlap = dot(predictions, errors)
  const [power, error] = [dot(predictions, predictions), dot(errors, errors)]
  return power && error
    ? { scale: 1 - overlap / power, removed: overlap ** 2 / (power * error) }
    : { scale: 1, removed: 0 }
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
  let caption = 'This block does not estimate this layer.'
  if (errors.length) {
    const { scale, removed } = bestScale(truth, errors)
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
    caption = `A scale of ${formatNumber(scale, 5)} would remove ${formatPercent(removed)} of this error.`
  }
  return {
    title: `Residuals at layer ${layer}`,
    caption,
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
