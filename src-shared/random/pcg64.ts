/** PCG64's first state, as numpy seeds it. */
import { type SeedSequence, generateState } from './seed-sequence'

export interface Pcg64 {
  state: bigint
  increment: bigint
}

export const multiplier = 0x2360ed051fc65da44385df649fccf645n

export function seedPcg64(sequence: SeedSequence): Pcg64 {
  const words = [...generateState(sequence, 8)].map(BigInt)
  const wide = (at: number): bigint =>
    (words[at + 1] << 96n) | (words[at] << 64n) | (words[at + 3] << 32n) | words[at + 2]
  const increment = BigInt.asUintN(128, (wide(4) << 1n) | 1n)
  return { state: BigInt.asUintN(128, (increment + wide(0)) * multiplier + increment), increment }
}
