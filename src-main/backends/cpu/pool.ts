import type { FloatDType } from '#shared/array/program'
import type { Data } from '../backend'

const SMALLEST_BYTES = 2 ** 16

/**
 * Reuses the arrays that pass between stretches. The garbage collector would let gigabytes of them pile up,
 * and fresh memory takes ten times as long to fill.
 */
export class Pool {
  private readonly spare = new Map<number, ArrayBufferLike[]>()
  private readonly owned = new WeakSet<ArrayBufferLike>()

  take(dtype: FloatDType, length: number): Data {
    const Floats = dtype === 'float32' ? Float32Array : Float64Array
    const bytes = length * Floats.BYTES_PER_ELEMENT
    if (bytes < SMALLEST_BYTES) return new Floats(length)
    const capacity = 2 ** Math.ceil(Math.log2(bytes))
    const buffer = this.spare.get(capacity)?.pop() ?? new ArrayBuffer(capacity)
    this.owned.add(buffer)
    return new Floats(buffer as ArrayBuffer, 0, length)
  }

  /** Takes any array that is no longer needed, and keeps it if it came from here. */
  giveBack({ buffer }: Data): void {
    if (!this.owned.delete(buffer)) return
    if (!this.spare.has(buffer.byteLength)) this.spare.set(buffer.byteLength, [])
    this.spare.get(buffer.byteLength)!.push(buffer)
  }

  clear(): void {
    this.spare.clear()
  }
}
