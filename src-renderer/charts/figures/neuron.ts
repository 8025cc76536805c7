import type { Chain, NeuronSurvey } from '#shared/api/network'
import { formatNumber, formatPercent } from '#shared/format'
import type { Figure, Mark, Point } from '../figure'
import { fixedScale, linearScale, range } from '../scales'
import { note, verticalRule } from './parts'

const CURVE_POINTS = 160

export type Side = 'before' | 'after'

/** One neuron's sampled distribution against the estimator's Gaussian. Both sides share their axes. */
export function neuronDistribution(neuron: NeuronSurvey, side: Side, name: string, by: Chain): Figure {
  const {
    histogram: { firstBin, binWidth, shares },
    assumed,
  } = neuron
  const isAfter = side === 'after'
  const gaussian = (z: number): number =>
    Math.exp(-(((z - assumed.mean) / assumed.deviation) ** 2) / 2) /
    (assumed.deviation * Math.sqrt(2 * Math.PI))
  const all = shares.map((share, bin) => ({
    from: (firstBin + bin) * binWidth,
    to: (firstBin + bin + 1) * binWidth,
    density: share / binWidth,
  }))
  const bins = all.filter(({ from }) => !isAfter || from >= 0)
  const tallest = Math.max(...all.map(({ density }) => density))

  const x = fixedScale(
    `Value ${side} the ReLU`,
    Math.min(all[0].from, -2 * binWidth),
    Math.max(all.at(-1)!.to, 2 * binWidth),
  )
  const y = linearScale('Density', [
    0,
    1.1 * Math.max(tallest, Math.min(2 * tallest, gaussian(assumed.mean))),
  ])
  const start = isAfter ? 0 : x.min
  const curve = range(CURVE_POINTS + 1).map((step) => start + ((x.max - start) * step) / CURVE_POINTS)
  const marks: Mark[] = [
    {
      kind: 'boxes',
      corners: bins.map(({ from, to, density }): [Point, Point] => [
        [from, 0],
        [to, density],
      ]),
      ink: 'blue',
      opacity: 0.45,
      legend: 'Sampled',
    },
    verticalRule(0, y, isAfter ? { ink: 'blue', size: 3 } : {}),
    {
      kind: 'line',
      points: curve.map((z) => [z, gaussian(z)]),
      ink: 'vermilion',
      legend: `Assumed by ${by.isOwn ? by.name : 'the starter kit'}`,
    },
  ]
  if (isAfter) {
    marks.push(
      verticalRule(neuron.meanAfter, y, { ink: 'text', legend: 'Sampled mean' }),
      verticalRule(assumed.meanAfter, y, {
        ink: 'vermilion',
        dash: 'dashed',
        size: 1.5,
        legend: 'Assumed mean',
      }),
      note([0, y.max * 0.94], `${formatPercent(1 - neuron.firing)} at zero`, 'left'),
    )
  }
  const short = (value: number): string => formatNumber(value, 3)
  return {
    title: name,
    caption: isAfter
      ? `Mean ${formatNumber(neuron.meanAfter, 4)} ± ${formatNumber(1.96 * neuron.meanAfterError, 1)} (95%); assumed ${formatNumber(assumed.meanAfter, 4)}. It fires on ${formatPercent(neuron.firing)} of inputs; the Gaussian says ${formatPercent(assumed.firing)}.`
      : `Mean ${short(neuron.mean)} and deviation ${short(neuron.deviation)}, assumed ${short(assumed.mean)} and ${short(assumed.deviation)}. Skewness ${formatNumber(neuron.skewness, 2)}, excess kurtosis ${formatNumber(neuron.excessKurtosis, 2)}.`,
    x,
    y,
    marks,
    tipAt: ([z]) => {
      const bin = bins.find(({ from, to }) => z >= from && z < to)
      if (!bin) return null
      return {
        title: `${short(bin.from)} to ${short(bin.to)}`,
        rows: [
          { label: 'Sampled', value: short(bin.density), ink: 'blue' },
          { label: 'Assumed', value: short(gaussian((bin.from + bin.to) / 2)), ink: 'vermilion' },
        ],
      }
    },
    table: () => ({
      columns: ['From', 'To', 'Sampled density', 'Assumed density'],
      rows: bins.map(({ from, to, density }) => [from, to, density, gaussian((from + to) / 2)]),
    }),
  }
}
