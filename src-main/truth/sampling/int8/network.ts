/**
 * The int8 copy, on onnxruntime. A layer is a 1×1 convolution, whose kernel rescales in registers and is a
 * fifth faster than the matrix product at width 256. With zero point 0, its clamp is the ReLU.
 */
import { Tensor, type InferenceSession } from 'onnxruntime-node'
import { ELEMENT_TYPES, OnnxGraph } from '../../../backends/cpu/onnx'
import { openSession } from '../../../backends/cpu/session'
import type { Copy } from '../copy'
import { cpuBatchRows } from '../forward'
import type { Rig } from '../rig'
import type { Survey } from '../survey'
import { addInto } from '../vectors'
import { codingOf, type Coding } from './coding'
import { openEnds } from './ends'
import { quantiserOf, type QuantisedLayer } from './quantise'

/** Spread evenly over a step, so that the variants' rounding errors cancel in their mean. */
const dithers = [-1 / 3, 0, 1 / 3]
/** A neuron is left out where the noise that this adds costs less than the time that it saves. */
const negligibleOverDepth = 0.03
/** Inner layers are averaged in bytes over this many rows, which is far cheaper than widening them all. */
const pooledRows = 32
/** In one batch. */
const mostPairs = 1024

export async function openInt8(rig: Rig, weights: readonly Float32Array[], survey: Survey): Promise<Copy> {
  const { width, depth } = rig.shape
  const negligible = (negligibleOverDepth * survey.variances.at(-1)!) / depth
  const codings = survey.layers.map((layer) => codingOf(layer, negligible))
  const [first, last] = [codings[0], codings[depth - 1]]
  const quantise = quantiserOf(width, dithers)
  const layers = weights.slice(1).map((matrix, at) => quantise(matrix, codings[at], codings[at + 1]))
  const sessions: InferenceSession[] = []
  for (const variant of dithers.keys()) {
    const graph = graphOf(layers.map((layer) => layer[variant]))
    sessions.push(await openSession(graph, 1))
  }
  const ends = openEnds(rig.design, first, last, 2 * mostPairs)

  async function run(
    from: number,
    to: number,
    variant: number,
  ): Promise<{ pooled: Float32Array; bytes: Uint8Array }> {
    const session = sessions[variant]
    const shape = [1, 1, 2 * (to - from), first.channels]
    const input = new Tensor('uint8', ends.firstLayer(from, to, dithers[variant]), shape)
    const results = await session.run({ input })
    const [pooled, bytes] = session.outputNames.map((name) => results[name].data)
    return { pooled: pooled as Float32Array, bytes: bytes as Uint8Array }
  }

  return {
    variants: dithers.length,
    setFirst: async (matrix) => ends.setFirst(matrix),
    async totals(from, to, variant) {
      const totals = new Float64Array(
        codings.reduce((count, { channels }) => count + channels, last.channels),
      )
      for (let pair = from; pair < to; pair += mostPairs) {
        const { pooled, bytes } = await run(pair, Math.min(to, pair + mostPairs), variant)
        addInto(totals, pooled, pooledRows)
        addInto(totals.subarray(pooled.length), ends.addUp(bytes))
      }
      return decode(totals, codings, width, 2 * (to - from))
    },
    async lastLayer(variant) {
      const { bytes } = await run(0, cpuBatchRows / 2, variant)
      const { channels, neurons, offsets, steps } = last
      const layer = new Float32Array(cpuBatchRows * width)
      for (let row = 0; row < cpuBatchRows; row++)
        for (let k = 0; k < neurons.length; k++)
          layer[row * width + neurons[k]] = offsets[k] + steps[k] * bytes[row * channels + k]
      return layer
    },
    async dispose() {
      for (const session of sessions) await session.release()
    },
  }
}

/** From the bytes' totals over so many `points`, to the layout of the float32 forward. */
function decode(
  totals: Float64Array,
  codings: readonly Coding[],
  width: number,
  points: number,
): Float64Array {
  const decoded = new Float64Array((codings.length + 1) * width)
  let start = 0
  codings.forEach(({ channels, neurons, offsets, steps }, layer) => {
    for (let k = 0; k < neurons.length; k++) {
      const [at, offset, sum] = [layer * width + neurons[k], offsets[k], steps[k] * totals[start + k]]
      decoded[at] = offset * points + sum
      if (layer === codings.length - 1)
        decoded[at + width] = offset * (decoded[at] + sum) + steps[k] ** 2 * totals[start + channels + k]
    }
    start += channels
  })
  return decoded
}

/** From the first layer's bytes, to the pooled means of every layer but the last, and the last one's bytes. */
function graphOf(quantised: readonly QuantisedLayer[]): OnnxGraph {
  const graph = new OnnxGraph()
  const unscaled = [graph.constant(Float32Array.of(1), []), graph.constant(Uint8Array.of(0), [])]
  const apply = (operator: string, inputs: string[]): string =>
    graph.add(`com.microsoft:${operator}`, inputs, { channels_last: 1 })
  let bytes = graph.input('input', 'uint8')
  const pooled: string[] = []
  for (const { weights, bias, scales } of quantised) {
    const [outputs, inputs] = [bias.length, weights.length / bias.length]
    const pools = graph.add('Reshape', [
      bytes,
      graph.constant(BigInt64Array.from([-1, 1, pooledRows, inputs], BigInt)),
    ])
    pooled.push(apply('QLinearGlobalAveragePool', [pools, ...unscaled, ...unscaled]))
    const kernel = [
      graph.constant(weights, [outputs, inputs, 1, 1]),
      graph.constant(scales),
      graph.constant(new Int8Array(outputs)),
    ]
    bytes = apply('QLinearConv', [bytes, ...unscaled, ...kernel, ...unscaled, graph.constant(bias)])
  }
  const floats = graph.add('Cast', [graph.add('Concat', pooled, { axis: 3 })], { to: ELEMENT_TYPES.float32 })
  const axes = graph.constant(BigInt64Array.of(0n, 1n, 2n))
  graph.output(graph.add('ReduceSum', [floats, axes], { keepdims: 0 }), 'float32')
  graph.output(bytes, 'uint8')
  return graph
}
