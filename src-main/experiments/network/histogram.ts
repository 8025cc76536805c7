/** Each neuron's histogram of pre-activations, for one layer. */
import type { NeuronSurvey } from '#shared/api/network'
import type { Data } from '../../backends/backend'
import { meanOf, meanSquareOf, rowsOf } from '../../truth/sampling/vectors'

const BINS = 48
/** A histogram reaches this many deviations to each side. */
const REACH = 4.8

export interface Histograms {
  rows: number
  binWidths: Float64Array
  firstBins: Float64Array
  counts: Uint32Array
}

/** Empty, with bins that suit this [width][rows] batch. */
export function histogramsFor(z: Data, width: number): Histograms {
  const neurons = rowsOf(z, z.length / width)
  const centres = Float64Array.from(neurons, meanOf)
  const binWidths = centres.map(
    (centre, at) => (2 * REACH * Math.sqrt(meanSquareOf(neurons[at]) - centre ** 2)) / BINS || 1,
  )
  const firstBins = centres.map((centre, at) => Math.round(centre / binWidths[at]) - BINS / 2)
  return { rows: 0, binWidths, firstBins, counts: new Uint32Array(width * BINS) }
}

export function addBatch(histograms: Histograms, z: Data): void {
  const { binWidths, firstBins, counts } = histograms
  const rows = z.length / binWidths.length
  for (let neuron = 0; neuron < binWidths.length; neuron++) {
    const [perUnit, firstBin] = [1 / binWidths[neuron], firstBins[neuron]]
    for (let at = neuron * rows; at < (neuron + 1) * rows; at++) {
      const bin = z[at] * perUnit - firstBin
      if (bin >= 0 && bin < BINS) counts[neuron * BINS + (bin | 0)]++
    }
  }
  histograms.rows += rows
}

export function histogramOf(
  { rows, binWidths, firstBins, counts }: Histograms,
  neuron: number,
): NeuronSurvey['histogram'] {
  const shares = Array.from(counts.subarray(neuron * BINS, (neuron + 1) * BINS), (count) => count / rows)
  return { firstBin: firstBins[neuron], binWidth: binWidths[neuron], shares }
}
