/** PCG64 (XSL-RR 128/64), seeded as numpy seeds it. */
import { type SeedSequence, generateState } from './seed-sequence'

export interface Pcg64 {
  state: bigint
  increment: bigint
}

const multiplier = 0x2360ed051fc65da44385df649fccf645n

export function seedPcg64(sequence: SeedSequence): Pcg64 {
  const words = [...generateState(sequence, 8)].map(BigInt)
  const wide = (at: number): bigint =>
    (words[at + 1] << 96n) | (words[at] << 64n) | (words[at + 3] << 32n) | words[at + 2]
  const increment = BigInt.asUintN(128, (wide(4) << 1n) | 1n)
  return { state: BigInt.asUintN(128, (increment + wide(0)) * multiplier + increment), increment }
}

/** The generator after `steps` more outputs, in logarithmic time. */
export function advance({ state, increment }: Pcg64, steps: number): Pcg64 {
  let scale = multiplier
  let shift = increment
  for (let left = steps; left > 0; left = Math.floor(left / 2)) {
    if (left % 2) state = BigInt.asUintN(128, state * scale + shift)
    shift = BigInt.asUintN(128, (scale + 1n) * shift)
    scale = BigInt.asUintN(128, scale * scale)
  }
  return { state, increment }
}

const halves = new BigUint64Array(4)
const stateWords = new Int32Array(halves.buffer)

/** Every expression ends in `asUintN(64, …)`, which V8 compiles to machine integers with no allocation. */
function step(): void {
  const low = halves[0]
  const add = halves[2]
  const low0 = BigInt.asUintN(64, low & 0xffffffffn)
  const low1 = BigInt.asUintN(64, low >> 32n)
  const first = BigInt.asUintN(64, low0 * 0x9fccf645n + (add & 0xffffffffn))
  const second = BigInt.asUintN(64, low1 * 0x9fccf645n + (first >> 32n) + (add >> 32n))
  const third = BigInt.asUintN(64, low0 * 0x4385df64n + (second & 0xffffffffn))
  const carry = BigInt.asUintN(64, low1 * 0x4385df64n + (second >> 32n) + (third >> 32n))
  halves[1] = BigInt.asUintN(
    64,
    halves[1] * 0x4385df649fccf645n + low * 0x2360ed051fc65da4n + carry + halves[3],
  )
  halves[0] = BigInt.asUintN(64, low * 0x4385df649fccf645n + add)
}

/** Fills `words` with the next outputs, low word first, and returns the generator after them. */
export function fillOutputs({ state, increment }: Pcg64, words: Int32Array): Pcg64 {
  halves.set([state, state >> 64n, increment, increment >> 64n])
  for (let at = 0; at < words.length; at += 2) {
    step()
    // Xor the halves, then rotate right by the top six bits. The first of them swaps the words.
    const top = stateWords[3]
    const swap = (stateWords[0] ^ stateWords[1] ^ stateWords[2] ^ top) & (top >> 31)
    const low = stateWords[0] ^ stateWords[2] ^ swap
    const high = stateWords[1] ^ top ^ swap
    const turn = top >>> 26
    words[at] = (low >>> turn) | ((high << 1) << ~turn)
    words[at + 1] = (high >>> turn) | ((low << 1) << ~turn)
  }
  return { state: (halves[1] << 64n) | halves[0], increment }
}
