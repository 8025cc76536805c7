/** What the readers of array files have in common. */
import type { Shape } from '#shared/contest/rounds'
import { causeOf, UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'

export type Values = Float32Array | Float64Array | BigInt64Array | Uint8Array

/** One array of a file. Its values are read when asked for, and are always in C order. */
export interface StoredArray {
  name: string
  shape: number[]
  /** As numpy names it, such as `float32`. */
  dtype: string
  /** float16 and bfloat16 come as float32, and bool as bytes. */
  read(): Promise<Values>
  /** Entry `index` of the first axis. Absent where that would take reading all that comes before it. */
  readRow?(index: number): Promise<Values>
  /** Reads it through, keeping nothing, and throws if it fails its checksum. `read` checks as well. */
  verify?(): Promise<void>
}

export const countOf = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1)

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength)

export function allFinite(values: Float32Array): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false
  return true
}

/** Each has a buffer of its own, as generated weights do. */
export function layersOf(weights: Float32Array, { width, depth }: Shape): Float32Array[] {
  return Array.from({ length: depth }, (_, layer) =>
    weights.slice(layer * width ** 2, (layer + 1) * width ** 2),
  )
}

/** The largest network in float64, with room for a header. */
const mostBytesAtOnce = 2 ** 29 + 2 ** 16

export function roomFor(name: string, bytes: number): Uint8Array<ArrayBuffer> {
  if (bytes > mostBytesAtOnce)
    throw new Error(`"${name}" would be read whole, and is over the limit of ${formatBytes(mostBytesAtOnce)}`)
  return new Uint8Array(bytes)
}

/** The same values with their axes in the opposite order: a matrix's transpose, or Fortran order as C order. */
export function withAxesReversed<Data extends Values>(values: Data, shape: readonly number[]): Data {
  const result = values.slice() as Data
  const strides = shape.map((_, axis) => countOf(shape.slice(0, axis)))
  let next = 0
  const copy = (axis: number, to: number): void => {
    for (let step = 0; step < shape[axis]; step++, to += strides[axis])
      if (axis + 1 < shape.length) copy(axis + 1, to)
      else result[to] = values[next++]
  }
  copy(0, 0)
  return result
}

/** A reader's fault is the file's, so it is told as such. */
export async function reading<Result>(where: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read()
  } catch (error) {
    if (error instanceof UserError) throw error
    throw new UserError(`Cannot read ${where}: ${causeOf(error).replace(/\.$/, '')}.`)
  }
}
