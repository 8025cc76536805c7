/**
 * A network in half precision, whose weights stay on the GPU. Each layer is held in units of its largest
 * activation, so that it fits half precision's range whatever the size of the weights.
 */
import type { HalfNetwork, HalfRequest } from '../backend'
import { Device } from './device'
import {
  BLOCK,
  CHUNK,
  chunkShader,
  layerShader,
  NARROW,
  THREADS,
  totalShader,
  UNPACK,
  WIDEN,
} from './half-shaders'

let shared: Promise<Device | undefined> | undefined

/** A device of its own, since gpu.js asks for one with no optional features. */
async function openDevice(): Promise<Device | undefined> {
  const { navigator } = globalThis as { navigator?: { gpu?: GPU } }
  const adapter = await navigator?.gpu?.requestAdapter()
  if (!adapter?.features.has('shader-f16')) return undefined
  const device = await adapter.requestDevice({ requiredFeatures: ['shader-f16'] })
  void device.lost.then(() => (shared = undefined))
  return new Device(device)
}

export async function openHalfNetwork(request: HalfRequest): Promise<HalfNetwork | undefined> {
  const device = await (shared ??= openDevice())
  return device?.exclusively(async () => new Network(device, request))
}

class Network implements HalfNetwork {
  private readonly width: number
  /** The width, padded with dead neurons to whole blocks. */
  private readonly columns: number
  private readonly dimension: number
  private readonly units: number[]
  private readonly matrices: GPUBuffer[]
  /** The numbers from 0 to the depth. */
  private readonly slots: GPUBuffer[]

  constructor(
    private readonly device: Device,
    { weights, peaks, dimension }: HalfRequest,
  ) {
    this.width = Math.sqrt(weights[0].length)
    this.columns = BLOCK * Math.ceil(this.width / BLOCK)
    this.dimension = dimension
    this.units = peaks.map((peak) => peak || 1)
    this.matrices = weights.map((_, layer) => this.halves(layer === 0 ? dimension : this.columns))
    for (let layer = 1; layer < weights.length; layer++) this.setMatrix(layer, weights[layer])
    this.slots = Array.from({ length: weights.length + 1 }, (_, slot) => this.upload(Uint32Array.of(slot)))
  }

  setFirst(matrix: Float32Array): Promise<void> {
    return this.device.exclusively(async () => this.setMatrix(0, matrix))
  }

  async totals(points: Uint8Array): Promise<Float32Array> {
    const { columns, slots, units } = this
    const chunks = points.length / this.dimension / CHUNK
    const totals = await this.result(slots.length, (result) => {
      const sums = this.device.createBuffer(chunks * result.size)
      const addUp = (activations: GPUBuffer, slot: number, term: 'x' | 'x * x'): void =>
        this.shade(chunkShader(columns, term), [slots[slot], activations, sums], (chunks * columns) / 4)
      this.forward(points, (activations, layer) => {
        addUp(activations, layer, 'x')
        if (layer === units.length - 1) addUp(activations, layer + 1, 'x * x')
      })
      this.shade(totalShader(columns), [sums, result], result.size / 16)
      sums.destroy()
    })
    return this.decode(totals, (slot) => units[slot] ?? units.at(-1)! ** 2)
  }

  async lastLayer(points: Uint8Array): Promise<Float32Array> {
    const last = this.units.length - 1
    const rows = await this.result(points.length / this.dimension, (result) =>
      this.forward(points, (activations, layer) => {
        if (layer === last) this.shade(WIDEN, [activations, result], result.size / 16)
      }),
    )
    return this.decode(rows, () => this.units[last])
  }

  async dispose(): Promise<void> {
    for (const buffer of [...this.matrices, ...this.slots]) buffer.destroy()
  }

  private forward(points: Uint8Array, visit: (activations: GPUBuffer, layer: number) => void): void {
    const { columns, dimension } = this
    const rows = points.length / dimension
    const [bytes, signs] = [this.upload(points), this.device.createBuffer(2 * points.length)]
    const turns = [this.halves(rows), this.halves(rows)]
    this.shade(UNPACK, [bytes, signs], points.length / 4)
    this.matrices.forEach((matrix, layer) => {
      const [input, inner] = layer === 0 ? [signs, dimension] : [turns[(layer + 1) % 2], columns]
      this.shade(
        layerShader(inner, columns),
        [input, matrix, turns[layer % 2]],
        (rows * columns) / BLOCK ** 2,
      )
      visit(turns[layer % 2], layer)
    })
    for (const buffer of [bytes, signs, ...turns]) buffer.destroy()
  }

  private setMatrix(layer: number, matrix: Float32Array): void {
    const { width, columns, units } = this
    const gain = (units[layer - 1] ?? 1) / units[layer]
    const padded = new Float32Array(this.matrices[layer].size / 2)
    for (let row = 0; row < matrix.length / width; row++)
      for (let column = 0; column < width; column++)
        padded[row * columns + column] = matrix[row * width + column] * gain
    const source = this.upload(padded)
    this.shade(NARROW, [source, this.matrices[layer]], padded.length / 4)
    source.destroy()
  }

  /** A float32 matrix that `fill` computes. */
  private result(rows: number, fill: (result: GPUBuffer) => void): Promise<Float32Array> {
    return this.device.exclusively(async () => {
      const result = this.device.createBuffer(4 * rows * this.columns)
      fill(result)
      const [data] = await this.device.read([result]).finally(() => result.destroy())
      return data
    })
  }

  private decode(padded: Float32Array, unitOf: (row: number) => number): Float32Array {
    const { width, columns } = this
    return new Float32Array((padded.length / columns) * width).map((_, at) => {
      const row = Math.floor(at / width)
      return padded[row * columns + (at % width)] * unitOf(row)
    })
  }

  private halves(rows: number): GPUBuffer {
    return this.device.createBuffer(2 * rows * this.columns)
  }

  private upload(data: ArrayBufferView): GPUBuffer {
    return this.device.write(this.device.createBuffer(data.byteLength), data)
  }

  private shade(code: string, buffers: GPUBuffer[], threads: number): void {
    this.device.shade(code, buffers, Math.ceil(threads / THREADS))
  }
}
