/** numpy's `default_rng`: the same seed gives the same draws. */
import { type Pcg64, advance, fillOutputs, seedPcg64 } from './pcg64'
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
const bufferedWords = 2048

export class Generator {
  private readonly words = new Int32Array(bufferedWords)
  private next = 0
  private hasSpare: boolean
  private readonly spare = new Int32Array(1)
  private bufferStart: Pcg64
  private bufferEnd: Pcg64

  constructor({ state, increment, spare }: GeneratorState) {
    this.bufferStart = { state: BigInt(state), increment: BigInt(increment) }
    this.bufferEnd = fillOutputs(this.bufferStart, this.words)
    this.hasSpare = spare !== null
    this.spare[0] = spare ?? 0
  }

  static fromSeed(seed: SeedSequence | bigint | number | string): Generator {
    const { state, increment } = seedPcg64(typeof seed === 'object' ? seed : seedSequence(seed))
    return new Generator({ state: String(state), increment: String(increment), spare: null })
  }

  get state(): GeneratorState {
    const { state, increment } = advance(this.bufferStart, this.next / 2)
    return {
      state: String(state),
      increment: String(increment),
      spare: this.hasSpare ? this.spare[0] >>> 0 : null,
    }
  }

  standardNormal<D extends keyof FloatArrays>(count: number, dtype: D): FloatArrays[D] {
    const draws = dtype === 'float32' ? new Float32Array(count) : new Float64Array(count)
    this.fillNormal(draws)
    return draws as FloatArrays[D]
  }

  /** Each dtype has its own ziggurat, so float32 draws are not the float64 ones rounded. */
  fillNormal(draws: Float32Array | Float64Array): void {
    if (draws instanceof Float32Array) this.fillNormal32(draws)
    else this.fillNormal64(draws)
  }

  permutation(count: number): Int32Array {
    const order = Int32Array.from({ length: count }, (_, at) => at)
    for (let last = count - 1; last > 0; last--) {
      const mask = -1 >>> Math.clz32(last)
      let other = this.word() & mask
      while (other > last) other = this.word() & mask
      ;[order[last], order[other]] = [order[other], order[last]]
    }
    return order
  }

  /** Takes one 64-bit output, and returns where its low word lies in `words`. */
  private output(): number {
    if (this.next === bufferedWords) {
      this.bufferStart = this.bufferEnd
      this.bufferEnd = fillOutputs(this.bufferStart, this.words)
      this.next = 0
    }
    this.next += 2
    return this.next - 2
  }

  private word(): number {
    this.hasSpare = !this.hasSpare
    if (!this.hasSpare) return this.spare[0]
    const at = this.output()
    this.spare[0] = this.words[at + 1]
    return this.words[at]
  }

  private uniform32(): number {
    return (this.word() >>> 8) / 2 ** 24
  }

  private uniform64(): number {
    const at = this.output()
    return ((this.words[at + 1] >>> 0) * 2 ** 21 + (this.words[at] >>> 11)) / 2 ** 53
  }

  private fillNormal64(draws: Float64Array): void {
    const { words } = this
    const { scale, limit } = strips64
    for (let filled = 0; filled < draws.length;) {
      const at = this.output()
      const low = words[at]
      const strip = low & 0xff
      const whole = (words[at + 1] & 0x1fffffff) * 2 ** 23 + (low >>> 9)
      draws[filled] = whole * scale[strip] * (1 - ((low >> 7) & 2))
      if (whole < limit[strip]) filled++
      else if (strip === 0) draws[filled++] = this.tail64() * (low & (1 << 17) ? -1 : 1)
      else if (this.underDensity64(strip, draws[filled])) filled++
    }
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

  private fillNormal32(draws: Float32Array): void {
    const { scale, limit } = strips32
    for (let filled = 0; filled < draws.length;) {
      const word = this.word()
      const strip = word & 0xff
      const whole = word >>> 9
      draws[filled] = whole * scale[strip] * (1 - ((word >> 7) & 2))
      if (whole < limit[strip]) filled++
      else if (strip === 0) draws[filled++] = this.tail32() * (word & (1 << 17) ? -1 : 1)
      else if (this.underDensity32(strip, draws[filled])) filled++
    }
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
