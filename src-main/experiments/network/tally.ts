/** Running sums over one layer's pre-activations, and the statistics that follow from them. */
import { RARE_SHARE, type LayerSurvey, type NeuronSurvey } from '#shared/api/network'
import { meanRadius } from '#shared/maths/gaussian'
import type { Data } from '../../backends/backend'

const BINS = 48
/** The histogram reaches this many deviations to each side. */
const REACH = 4.8
/** For each neuron: four powers of z − centre, then how often it fires, and two powers of relu(z). */
const SUMS = 7

export interface Tally {
  rows: number
  /** Sums are taken about it, which keeps the higher powers accurate. */
  centres: Float64Array
  binWidths: Float64Array
  firstBins: Float64Array
  sums: Float64Array
  counts: Uint32Array
}

/** An empty tally, with bins that suit this [width][rows] batch. */
export function tallyFor(z: Data, width: number): Tally {
  const rows = z.length / width
  const [centres, variances] = [new Float64Array(width), new Float64Array(width)]
  for (let at = 0; at < z.length; at++) centres[Math.floor(at / rows)] += z[at] / rows
  for (let at = 0; at < z.length; at++)
    variances[Math.floor(at / rows)] += (z[at] - centres[Math.floor(at / rows)]) ** 2 / rows
  const binWidths = variances.map((variance) => (2 * REACH * Math.sqrt(variance)) / BINS || 1)
  const firstBins = centres.map((centre, neuron) => Math.round(centre / binWidths[neuron]) - BINS / 2)
  const [sums, counts] = [new Float64Array(width * SUMS), new Uint32Array(width * BINS)]
  return { rows: 0, centres, binWidths, firstBins, sums, counts }
}

export function addBatch(tally: Tally, z: Data): void {
  const { centres, binWidths, firstBins, sums, counts } = tally
  const width = centres.length
  const rows = z.length / width
  for (let neuron = 0; neuron < width; neuron++) {
    const [centre, perUnit, firstBin] = [centres[neuron], 1 / binWidths[neuron], firstBins[neuron]]
    let [first, second, third, fourth, firing, after, afterSquared] = [0, 0, 0, 0, 0, 0, 0]
    for (let at = neuron * rows; at < (neuron + 1) * rows; at++) {
      const value = z[at]
      const gap = value - centre
      const square = gap * gap
      first += gap
      second += square
      third += square * gap
      fourth += square * square
      // Without a branch, which a neuron at its kink would mispredict half the time.
      const relu = (value + Math.abs(value)) / 2
      firing += +(value > 0)
      after += relu
      afterSquared += relu * relu
      const bin = value * perUnit - firstBin
      if (bin >= 0 && bin < BINS) counts[neuron * BINS + (bin | 0)]++
    }
    const added = [first, second, third, fourth, firing, after, afterSquared]
    added.forEach((sum, index) => (sums[neuron * SUMS + index] += sum))
  }
  tally.rows += rows
}

type Moments = Omit<NeuronSurvey, 'histogram' | 'assumed'> & { varianceAfter: number }

function momentsOf({ rows, centres, sums }: Tally, neuron: number): Moments {
  const [a, b, c, d, firing, meanAfter, squareAfter] = sums
    .slice(neuron * SUMS, (neuron + 1) * SUMS)
    .map((sum) => sum / rows)
  const variance = Math.max(0, b - a ** 2)
  const varianceAfter = Math.max(0, squareAfter - meanAfter ** 2)
  return {
    mean: centres[neuron] + a,
    deviation: Math.sqrt(variance),
    skewness: variance ? (c - 3 * a * b + 2 * a ** 3) / variance ** 1.5 : 0,
    excessKurtosis: variance ? (d - 4 * a * c + 6 * a ** 2 * b - 3 * a ** 4) / variance ** 2 - 3 : 0,
    ...{ firing, meanAfter, varianceAfter, meanAfterError: Math.sqrt(varianceAfter / rows) },
  }
}

export function neuronOf(tally: Tally, neuron: number): Omit<NeuronSurvey, 'assumed'> {
  const { varianceAfter, ...moments } = momentsOf(tally, neuron)
  const shares = Array.from(
    tally.counts.subarray(neuron * BINS, (neuron + 1) * BINS),
    (count) => count / tally.rows,
  )
  return {
    ...moments,
    histogram: { firstBin: tally.firstBins[neuron], binWidth: tally.binWidths[neuron], shares },
  }
}

export function layerOf(tally: Tally): LayerSurvey {
  const width = tally.centres.length
  const neurons = Array.from(tally.centres, (_, neuron) => momentsOf(tally, neuron))
  const average = (of: (neuron: Moments) => number): number =>
    neurons.reduce((sum, neuron) => sum + of(neuron), 0) / width
  const dead = neurons.filter(({ firing }) => firing < RARE_SHARE).length
  const alwaysOn = neurons.filter(({ firing }) => firing > 1 - RARE_SHARE).length
  // With no biases h = r g(u), and the radius r is independent of the direction u. Fixing r at E r
  // therefore removes Var(r) E g² = (1 − (E r)² / n) E h².
  const radialShare = 1 - meanRadius(width) ** 2 / width
  return {
    skewness: Math.sqrt(average(({ skewness }) => skewness ** 2)),
    excessKurtosis: Math.sqrt(average(({ excessKurtosis }) => excessKurtosis ** 2)),
    ...{ dead, alwaysOn, kink: width - dead - alwaysOn },
    variance: average(({ varianceAfter }) => varianceAfter),
    radialVariance: radialShare * average(({ varianceAfter, meanAfter }) => varianceAfter + meanAfter ** 2),
  }
}
