import type { FloatDType } from '#shared/array/program'
import type { Data } from '../backend'

const SMALLEST_BYTES = 2 ** 16
const LOOSEST_FIT = 3

/**
 * Reuses the arrays that pass between stretches. The garbage collector would let gigabytes of them pile up,
 * and fresh memory takes ten times as long to fill.
 */
export class Pool {
  /** Smallest first. */
  private spare: ArrayBufferLike[] = []
  private readonly owned = new WeakSet<ArrayBufferLike>()

  take(dtype: FloatDType, length: number): Data {
    const Floats = dtype === 'float32' ? Float32Array : Float64Array
    const bytes = length * Floats.BYTES_PER_ELEMENT
    if (bytes < SMALLEST_BYTES) return new Floats(length)
    const at = this.spare.findIndex(({ byteLength }) => byteLength >= bytes)
    const fits = at >= 0 && this.spare[at].byteLength <= LOOSEST_FIT * bytes
    const buffer = fits ? this.spare.splice(at, 1)[0] : new ArrayBuffer(bytes)
    this.owned.add(buffer)
    return new Floats(buffer as ArrayBuffer, 0, length)
  }

  /** Takes any array that is no longer needed, and keeps it if it came from here. */
  giveBack({ buffer }: Data): void {
    if (!this.owned.delete(buffer)) return
    this.spare.splice(
      this.spare.findLastIndex(({ byteLength }) => byteLength <= buffer.byteLength) + 1,
      0,
      buffer,
    )
  }

  clear(): void {
    this.spare = []
  }
}
