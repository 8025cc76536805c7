/** What every back end offers: prepare a program once, then run it on many MLPs. */
import type { Node, NodeId, Program } from '#shared/array/program'

export type BackendName = 'cpu' | 'gpu' | 'reference'

/** An array's values, row-major. A mask holds 0 and 1, and indices are whole numbers. */
export type Data = Float32Array | Float64Array
export type Values = ReadonlyMap<NodeId, Data>
/** The values of a program's `input` nodes, by name. */
export type Inputs = Readonly<Record<string, Data>>

export interface Request {
  /** The nodes whose values a run returns. */
  wanted: readonly NodeId[]
}

export interface RunInput {
  /** One [in][out] matrix a layer. */
  weights: readonly Float32Array[]
  /** The seed of the program's draws. */
  seed: bigint | number | string
  inputs?: Inputs
  /** Told the share of the work that is done, from 0 to 1. */
  onProgress?: (fraction: number) => void
}

export interface Prepared {
  /** One run at a time. The inputs are only read, and the results are the caller's to keep. */
  run(input: RunInput): Promise<Values>
  dispose(): Promise<void>
}

export interface HalfRequest {
  weights: readonly Float32Array[]
  /** About the largest activation of each layer. */
  peaks: readonly number[]
  /** The length of a point. */
  dimension: number
}

/** A copy of a network in half precision, for ground truth. Points are rows of bytes, 256 rows at a time. */
export interface HalfNetwork {
  /** `[dimension][width]`, in place of the first weights. */
  setFirst(matrix: Float32Array): Promise<void>
  /** Each layer's sums over the rows, then the last layer's sums of squares. */
  totals(points: Uint8Array): Promise<Float32Array>
  /** `[rows][width]` */
  lastLayer(points: Uint8Array): Promise<Float32Array>
  dispose(): Promise<void>
}

export interface Backend {
  readonly name: BackendName
  prepare(program: Program, request: Request): Promise<Prepared>
  /** Only a GPU has it, and gives nothing where it lacks half precision. */
  openHalfNetwork?(request: HalfRequest): Promise<HalfNetwork | undefined>
  dispose(): Promise<void>
}

export interface Adapter {
  name: string
  /** It runs on the processor, far slower than the CPU back end, and is for tests. */
  isSoftware: boolean
  hasHalfPrecision: boolean
}

/** What runs the work that a GPU cannot. */
export type Host = Pick<Backend, 'prepare'>

/** The way to WebGPU: Dawn in this process, or a page in another. */
export interface GpuLink {
  /** Rejects, with the cause, where there is none. */
  adapter(): Promise<Adapter>
  open(host: Host): Promise<Backend>
}

/** Where numpy or flopscope would raise. It fails one MLP, and the prepared program stays usable. */
export class NumericalError extends Error {
  override name = 'NumericalError'
}

/** Dawn's own rule, on Vulkan. The Dawn in Electron 41 hides it on every NVIDIA driver. */
export const HIDDEN_HALF_PRECISION =
  'On Linux, WebGPU hides it on NVIDIA drivers before 615.71, and in the desktop app it may do so on all of them'

export const BAD_INDEX = 'take: an index is out of bounds'

export function failureAt({ block }: Node, cause: string): NumericalError {
  return new NumericalError(block ? `${cause} (in block "${block}")` : cause)
}
