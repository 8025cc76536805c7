/** numpy's `default_rng`: the same seed gives the same draws. */
import { BATCH, core } from './core'
import { seedPcg64 } from './pcg64'
import { type SeedSequence, seedSequence } from './seed-sequence'
import { inverseTailStart, strips32, strips64, tailStart } from './ziggurat'

/** A generator's whole state, as plain JSON. */
export interface GeneratorState {
  state: string
  increment: string
  /** The unused half of the last output, which the next 32-bit draw takes. */
  spare: number | null
}

export interface FloatArrays {
  float32: Float32Array
  float64: Float64Array
}

const { fround } = Math

function scaled(draws: Float64Array, scale: number): Float64Array {
  for (let at = 0; at < draws.length; at++) draws[at] *= scale
  return draws
}

export class Generator {
  private readonly core = core()
  /** As the core holds it. */
  private readonly held: BigUint64Array

  constructor({ state, increment, spare }: GeneratorState) {
    const halves = [state, increment].flatMap((text) => [BigInt(text), BigInt(text) >> 64n])
    this.held = BigUint64Array.of(...halves, spare === null ? 0n : BigInt(spare + 2 ** 32))
  }

  static fromSeed(seed: SeedSequence | bigint | number | string): Generator {
    const { state, increment } = seedPcg64(typeof seed === 'object' ? seed : seedSequence(seed))
    return new Generator({ state: String(state), increment: String(increment), spare: null })
  }

  get state(): GeneratorState {
    const [low, high, addLow, addHigh, spare] = this.held
    return {
      state: String((high << 64n) | low),
      increment: String((addHigh << 64n) | addLow),
      spare: spare >> 32n ? Number(BigInt.asUintN(32, spare)) : null,
    }
  }

  standardNormal<D extends keyof FloatArrays>(count: number, dtype: D): FloatArrays[D] {
    const draws = dtype === 'float32' ? new Float32Array(count) : new Float64Array(count)
    this.fillNormal(draws)
    return draws as FloatArrays[D]
  }

  /** Each dtype has its own ziggurat, so float32 draws are not the float64 ones rounded. */
  fillNormal(draws: Float32Array | Float64Array): void {
    this.inCore(() => {
      for (let filled = 0; filled < draws.length; filled += BATCH) {
        const count = Math.min(BATCH, draws.length - filled)
        draws.set(draws instanceof Float32Array ? this.batch32(count) : this.batch64(count), filled)
      }
    })
  }

  /** Float64 draws times `scale`, rounded to float32. */
  fillScaled(draws: Float32Array, scale: number): void {
    this.inCore(() => {
      for (let filled = 0; filled < draws.length; filled += BATCH)
        draws.set(scaled(this.batch64(Math.min(BATCH, draws.length - filled)), scale), filled)
    })
  }

  permutation(count: number): Int32Array {
    const order = Int32Array.from({ length: count }, (_, at) => at)
    this.inCore(() => {
      for (let last = count - 1; last > 0; last--) {
        const mask = -1 >>> Math.clz32(last)
        let other = this.word() & mask
        while (other > last) other = this.word() & mask
        ;[order[last], order[other]] = [order[other], order[last]]
      }
    })
    return order
  }

  private inCore(work: () => void): void {
    this.core.state.set(this.held)
    work()
    this.held.set(this.core.state)
  }

  private word(): number {
    this.core.word()
    return this.core.last[0]
  }

  private uniform32(): number {
    return (this.word() >>> 8) / 2 ** 24
  }

  private uniform64(): number {
    const { output, last } = this.core
    output()
    return (last[1] * 2 ** 21 + (last[0] >>> 11)) / 2 ** 53
  }

  private batch64(count: number): Float64Array {
    const { normals64, draws64: draws, last } = this.core
    for (let at = normals64(0, count); at < count; at = normals64(at, count)) {
      const bits = last[0]
      if ((bits & 0xff) === 0) draws[at++] = this.tail64() * (bits & (1 << 17) ? -1 : 1)
      else if (this.underDensity64(bits & 0xff, draws[at])) at++
    }
    return draws.subarray(0, count)
  }

  private underDensity64(strip: number, draw: number): boolean {
    const { height } = strips64
    return (
      (height[strip - 1] - height[strip]) * this.uniform64() + height[strip] < Math.exp(-0.5 * draw * draw)
    )
  }

  private tail64(): number {
    for (;;) {
      const excess = -inverseTailStart * Math.log1p(-this.uniform64())
      if (-2 * Math.log1p(-this.uniform64()) > excess * excess) return tailStart + excess
    }
  }

  private batch32(count: number): Float32Array {
    const { normals32, draws32: draws, last } = this.core
    for (let at = normals32(0, count); at < count; at = normals32(at, count)) {
      const bits = last[0]
      if ((bits & 0xff) === 0) draws[at++] = this.tail32() * (bits & (1 << 17) ? -1 : 1)
      else if (this.underDensity32(bits & 0xff, draws[at])) at++
    }
    return draws.subarray(0, count)
  }

  private underDensity32(strip: number, draw: number): boolean {
    const { height } = strips32
    const rise = fround(fround(height[strip - 1] - height[strip]) * this.uniform32())
    return fround(rise + height[strip]) < Math.exp(-0.5 * draw * draw)
  }

  /** numpy takes `log1pf` from the C library here, so the last bit of a draw past 3.65 varies by platform. */
  private tail32(): number {
    for (;;) {
      const excess = fround(-fround(inverseTailStart) * fround(Math.log1p(-this.uniform32())))
      if (-2 * fround(Math.log1p(-this.uniform32())) > fround(excess * excess))
        return fround(fround(tailStart) + excess)
    }
  }
}
