/** An int8 copy of a network. It need only be close: the float32 checks remove whatever bias it has. */
import type { LayerSurvey } from './survey'

/** How one layer's activations are held: the kept neuron k is `steps[k]` times a byte. */
export interface Coding {
  neurons: Int32Array
  steps: Float64Array
  /** The mean byte of each kept neuron. */
  meanBytes: Float64Array
}

export interface QuantisedLayer {
  /** `[out][in]` */
  weights: Int8Array
  bias: Int32Array
  /** From each output's integer sum to its byte. */
  scales: Float32Array
}

/** The kernels work on this many neurons at a time. */
export const neuronBlock = 16
/** Room above the largest activation seen. Past it a byte saturates, which only adds a little noise. */
const headroom = 1.2

/** Leaves out the neurons whose mean square is under `negligible`, to the nearest block that drops no loud one. */
export function codingOf({ means, meanSquares, peaks }: LayerSurvey, negligible: number): Coding {
  const loudestFirst = [...means.keys()].sort((a, b) => meanSquares[b] - meanSquares[a])
  const blocksAbove = (level: number): number =>
    meanSquares.filter((square) => square > level).length / neuronBlock
  const count =
    neuronBlock * Math.max(1, Math.round(blocksAbove(negligible)), Math.ceil(blocksAbove(10 * negligible)))
  const neurons = Int32Array.from(loudestFirst.slice(0, count)).sort()
  // A quiet neuron has not shown its range, and steps that are alike also make the next weights round finer.
  const leastPeak =
    1.1 * Float64Array.from(neurons, (neuron) => peaks[neuron]).sort()[neurons.length >> 1] || 1
  const steps = Float64Array.from(neurons, (neuron) => (headroom * Math.max(peaks[neuron], leastPeak)) / 255)
  return { neurons, steps, meanBytes: steps.map((step, kept) => means[neurons[kept]] / step) }
}

/** The coding of inputs that are ±1 already. */
export function unitCoding(dimension: number): Coding {
  return {
    neurons: Int32Array.from({ length: dimension }, (_, at) => at),
    steps: new Float64Array(dimension).fill(1),
    meanBytes: new Float64Array(dimension),
  }
}

/** `matrix` is `[in][width]`. The bias cancels the mean effect of rounding it. */
export function quantiseLayer(matrix: Float32Array, width: number, from: Coding, to: Coding): QuantisedLayer {
  const inputs = from.neurons.length
  const outputs = to.neurons.length
  const largest = new Float64Array(outputs).fill(1e-30)
  for (let input = 0; input < inputs; input++) {
    const row = from.neurons[input] * width
    const step = from.steps[input]
    for (let output = 0; output < outputs; output++)
      largest[output] = Math.max(largest[output], Math.abs(matrix[row + to.neurons[output]] * step))
  }
  const gains = largest.map((value) => 127 / value)
  const weights = new Int8Array(outputs * inputs)
  const lost = new Float64Array(outputs)
  for (let input = 0; input < inputs; input++) {
    const row = from.neurons[input] * width
    const step = from.steps[input]
    const meanByte = from.meanBytes[input]
    for (let output = 0; output < outputs; output++) {
      const exact = matrix[row + to.neurons[output]] * step * gains[output]
      const rounded = Math.floor(exact + 0.5)
      weights[output * inputs + input] = rounded
      lost[output] += (exact - rounded) * meanByte
    }
  }
  return {
    weights,
    bias: Int32Array.from(lost, Math.round),
    scales: Float32Array.from(gains, (gain, output) => 1 / (gain * to.steps[output])),
  }
}
