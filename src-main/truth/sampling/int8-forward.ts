/**
 * Runs the int8 copy on onnxruntime. A layer is a 1×1 convolution, whose kernel rescales in registers and
 * is a fifth faster than the matrix product at width 256. With zero point 0, its clamp is the ReLU.
 */
import { Tensor, type InferenceSession } from 'onnxruntime-node'
import { ELEMENT_TYPES, OnnxGraph } from '../../backends/cpu/onnx'
import { openSession } from '../../backends/cpu/session'
import { zeroByte } from './design'
import { quantiseLayer, unitCoding, type Coding, type QuantisedLayer } from './quantise'

/** Inner layers are averaged in bytes over this many rows, which is far cheaper than widening them all. */
const pooledRows = 32

export class Int8Forward {
  private first: InferenceSession | undefined

  private constructor(
    private readonly rest: InferenceSession,
    private readonly codings: readonly Coding[],
    private readonly width: number,
    private readonly dimension: number,
    private readonly rows: number,
  ) {}

  static async prepare(
    weights: readonly Float32Array[],
    codings: readonly Coding[],
    dimension: number,
    rows: number,
  ): Promise<Int8Forward> {
    const width = Math.sqrt(weights[0].length)
    const graph = new OnnxGraph()
    const layers = [graph.input('bytes', 'uint8', batchShape(rows, codings[0].neurons.length))]
    for (let layer = 1; layer < weights.length; layer++)
      layers.push(
        convolve(
          graph,
          layers[layer - 1],
          0,
          quantiseLayer(weights[layer], width, codings[layer - 1], codings[layer]),
        ),
      )
    const unscaled = [graph.constant(Float32Array.of(1), []), graph.constant(Uint8Array.of(0), [])]
    const widen = (bytes: string): string => graph.add('Cast', [bytes], { to: ELEMENT_TYPES.float32 })
    const total = (floats: string): string =>
      graph.add('ReduceSum', [floats, graph.constant(BigInt64Array.of(0n, 1n, 2n))], { keepdims: 0 })
    const poolShape = graph.constant(BigInt64Array.from([rows / pooledRows, 1, pooledRows, -1], BigInt))
    const pooled = layers
      .slice(0, -1)
      .map((bytes) =>
        graph.add(
          'com.microsoft:QLinearGlobalAveragePool',
          [graph.add('Reshape', [bytes, poolShape]), ...unscaled, ...unscaled],
          { channels_last: 1 },
        ),
      )
    const last = widen(layers.at(-1)!)
    const inner = total(widen(graph.add('Concat', pooled, { axis: 3 })))
    graph.output(
      graph.add('Concat', [inner, total(last), total(graph.add('Mul', [last, last]))], { axis: 0 }),
      'float32',
    )
    graph.output(layers.at(-1)!, 'uint8')
    return new Int8Forward(await openSession(graph, 1), codings, width, dimension, rows)
  }

  /** Takes a newly rotated first matrix. */
  async setFirst(matrix: Float32Array): Promise<void> {
    const graph = new OnnxGraph()
    const layer = quantiseLayer(matrix, this.width, unitCoding(this.dimension), this.codings[0])
    const points = graph.input('points', 'uint8', batchShape(this.rows, this.dimension))
    graph.output(convolve(graph, points, zeroByte, layer), 'uint8')
    await this.first?.release()
    this.first = await openSession(graph, 1)
  }

  /** The totals of a batch of points, in bytes. They may be added up before `decode`. */
  async totals(points: Uint8Array): Promise<Float32Array> {
    return (await this.run(points, this.rest.outputNames[0])) as Float32Array
  }

  /** Totals in the layout of the float32 forward. */
  decode(totals: Float64Array): Float64Array {
    const depth = this.codings.length
    const decoded = new Float64Array((depth + 1) * this.width)
    let at = 0
    for (let layer = 0; layer <= depth; layer++) {
      const { neurons, steps } = this.codings[Math.min(layer, depth - 1)]
      for (let kept = 0; kept < neurons.length; kept++) {
        const factor = layer === depth ? steps[kept] : layer === depth - 1 ? 1 : pooledRows
        decoded[layer * this.width + neurons[kept]] = totals[at++] * steps[kept] * factor
      }
    }
    return decoded
  }

  /** The last layer's activations, `[rows][width]`. */
  async lastLayer(points: Uint8Array): Promise<Float32Array> {
    const bytes = (await this.run(points, this.rest.outputNames[1])) as Uint8Array
    const { neurons, steps } = this.codings.at(-1)!
    const last = new Float32Array(this.rows * this.width)
    for (let row = 0; row < this.rows; row++)
      for (let kept = 0; kept < neurons.length; kept++)
        last[row * this.width + neurons[kept]] = bytes[row * neurons.length + kept] * steps[kept]
    return last
  }

  async dispose(): Promise<void> {
    await this.first?.release()
    await this.rest.release()
  }

  private async run(points: Uint8Array, output: string): Promise<Tensor['data']> {
    const firstLayer = await this.first!.run({
      points: new Tensor('uint8', points, batchShape(this.rows, this.dimension)),
    })
    return (await this.rest.run({ bytes: Object.values(firstLayer)[0] }, [output]))[output].data
  }
}

function batchShape(rows: number, channels: number): number[] {
  return [1, 1, rows, channels]
}

function convolve(
  graph: OnnxGraph,
  bytes: string,
  zero: number,
  { weights, bias, scales }: QuantisedLayer,
): string {
  const one = graph.constant(Float32Array.of(1), [])
  const input = [bytes, one, graph.constant(Uint8Array.of(zero), [])]
  const shape = [bias.length, weights.length / bias.length, 1, 1]
  const kernel = [
    graph.constant(weights, shape),
    graph.constant(scales),
    graph.constant(new Int8Array(bias.length)),
  ]
  const output = [one, graph.constant(Uint8Array.of(0), [])]
  return graph.add('com.microsoft:QLinearConv', [...input, ...kernel, ...output, graph.constant(bias)], {
    channels_last: 1,
  })
}
