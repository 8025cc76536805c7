/** How a layer's activations are held as bytes. It need only be close: the float32 checks remove any bias. */
import { normalCdf, normalPdf } from '#shared/maths/normal-distribution'
import { roundedUp } from '../scratch'
import type { LayerSurvey } from '../survey'

/** Channel k stands for `offsets[k] + steps[k] · byte` of neuron `neurons[k]`. Channels past those are idle. */
export interface Coding {
  channels: number
  neurons: Int32Array
  offsets: Float64Array
  steps: Float64Array
  /** Of the bytes, and of the same before they are clamped. */
  meanBytes: Float64Array
  preMeanBytes: Float64Array
}

/** The kernels work on this many channels at a time. */
export const channelBlock = 16
/** The range in standard deviations. Past it a byte saturates, which only adds a little noise. */
const reach = 4.6
/** The least range, beside the widest swing that was seen. */
const headroom = 1.2

/** A survey seldom sees a quiet neuron fire, so this is what it would give if it were Gaussian. */
function gaussianMeanSquare(mean: number, spread: number): number {
  const alpha = mean / spread
  return (mean ** 2 + spread ** 2) * normalCdf(alpha) + mean * spread * normalPdf(alpha) || 0
}

/** Leaves out the neurons whose mean square is under `negligible`, to the nearest block that drops no loud one. */
function loudNeurons({ meanSquares, preMeans, preSpreads }: LayerSurvey, negligible: number): number[] {
  const loudness = meanSquares.map(
    (seen, at) => (seen + gaussianMeanSquare(preMeans[at], preSpreads[at])) / 2,
  )
  const blocksAbove = (level: number): number =>
    loudness.filter((square) => square > level).length / channelBlock
  const blocks = Math.max(1, Math.round(blocksAbove(negligible)), Math.ceil(blocksAbove(10 * negligible)))
  return [...loudness.keys()].sort((a, b) => loudness[b] - loudness[a]).slice(0, blocks * channelBlock)
}

/** The first layer's values are symmetric about zero, so its offsets are 0. */
export function codingOf(layer: LayerSurvey, negligible: number): Coding {
  const { means, preMeans, preSpreads, peaks, troughs } = layer
  const loud = loudNeurons(layer, negligible)
  // Without VNNI, x86 adds the products of two neighbours in 16 bits. With the loudest beside the quietest, they fit.
  const neurons = Int32Array.from(loud, (_, at) => loud.at(at % 2 ? -(at + 1) / 2 : at / 2)!)
  const each = (value: (neuron: number, channel: number) => number): Float64Array =>
    Float64Array.from(neurons, value)
  const extent = (at: number, seen: number): number => Math.max(reach * preSpreads[at], headroom * seen)
  const offsets = each((at) => Math.max(0, preMeans[at] - extent(at, preMeans[at] - troughs[at])))
  const ranges = each((at, k) => preMeans[at] + extent(at, peaks[at] - preMeans[at]) - offsets[k])
  // Steps that are alike make the next weights round finer.
  const least = ranges.toSorted()[neurons.length >> 1] || 1
  const steps = ranges.map((range) => Math.max(range, least) / 255)
  return {
    channels: roundedUp(neurons.length, channelBlock),
    neurons,
    offsets,
    steps,
    meanBytes: each((at, k) => (means[at] - offsets[k]) / steps[k]),
    preMeanBytes: each((at, k) => (preMeans[at] - offsets[k]) / steps[k]),
  }
}
