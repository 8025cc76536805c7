/**
 * The Kerdock design: dimension / 2 mutually unbiased bases of ±1 rows, each with its antipodes. Under a
 * random rotation every point is uniform on the sphere, so any part of it gives an unbiased mean. One
 * basis integrates cubics exactly, and all of them together very nearly quintics.
 */
import { LRUCache } from 'lru-cache'
import { kerdockDimension, kerdockSigns } from '#shared/maths/kerdock'

/** A narrower network reads the first coordinates. The least size keeps a rotation worth its cost. */
export function designDimension(width: number): number {
  return Math.max(256, kerdockDimension(width))
}

/** A coordinate is held as a byte, 0 for −1 and 2 for 1, so that an xor with 2 negates four at once. */
const zeroByte = 1
const negateFour = 0x02020202

export class Design {
  private readonly hadamard: Int32Array
  /** Of as many bases as have been asked for, since all of them take seconds at width 2,048. */
  private signs = new Int8Array(0)
  /** A new array for each batch would keep the garbage collector busy. */
  private scratch = new Int32Array(0)
  /** Every survey, and every replicate of a small wave, asks for the same few rows. */
  private readonly recent = new LRUCache<string, Float32Array>({
    maxSize: 4e6,
    sizeCalculation: (points) => points.byteLength,
  })

  constructor(readonly dimension: number) {
    const bytes = new Uint8Array(dimension * dimension)
    bytes[0] = 2
    for (let size = 1; size < dimension; size *= 2)
      for (let row = 0; row < size; row++)
        for (let at = row * dimension; at < row * dimension + size; at++) {
          bytes[at + size] = bytes[at + size * dimension] = bytes[at]
          bytes[at + size + size * dimension] = bytes[at] ^ 2
        }
    this.hadamard = new Int32Array(bytes.buffer)
  }

  /** A basis is the rows of H · diag(these). */
  signsOf(basis: number): Int8Array {
    const { dimension } = this
    if (this.signs.length <= basis * dimension)
      this.signs = new Int8Array(kerdockSigns(dimension, Math.min(dimension / 2, 4 * basis + 4)))
    return this.signs.subarray(basis * dimension, (basis + 1) * dimension)
  }

  /**
   * `count` rows from row `first` of all the bases in turn, as bytes, which the next call overwrites. With
   * `antipodes`, their negatives follow.
   */
  bytes(first: number, count: number, antipodes: boolean): Uint8Array {
    const { dimension, hadamard } = this
    const length = dimension / 4
    const size = (antipodes ? 2 : 1) * count * length
    if (this.scratch.length !== size) this.scratch = new Int32Array(size)
    const words = this.scratch
    let flips!: Int32Array
    for (let row = 0; row < count; row++) {
      const pattern = ((first + row) % dimension) * length
      if (row === 0 || pattern === 0) {
        const signs = this.signsOf(Math.floor((first + row) / dimension))
        flips = new Int32Array(signs.map((sign) => 1 - sign).buffer)
      }
      for (let at = 0; at < length; at++) words[row * length + at] = hadamard[pattern + at] ^ flips[at]
    }
    for (let at = count * length; at < words.length; at++) words[at] = words[at - count * length] ^ negateFour
    return new Uint8Array(words.buffer)
  }

  /** The same rows as numbers, to be read only, followed by rows of zeros up to `rows`. Those add nothing to any sum. */
  floats(first: number, count: number, rows = count): Float32Array {
    const key = `${first} ${count} ${rows}`
    if (this.recent.has(key)) return this.recent.get(key)!
    const bytes = this.bytes(first, count, false)
    const points = new Float32Array(rows * this.dimension)
    for (let at = 0; at < bytes.length; at++) points[at] = bytes[at] - zeroByte
    this.recent.set(key, points)
    return points
  }
}
