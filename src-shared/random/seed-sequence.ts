/** numpy's SeedSequence: M. E. O'Neill's seed_seq_fe hash over a pool of four words. */

export interface SeedSequence {
  entropy: bigint
  /** The path of child numbers: `SeedSequence(s).spawn(n)[i]` has the key `[i]`. */
  spawnKey: readonly number[]
}

const poolSize = 4

export function seedSequence(
  entropy: bigint | number | string,
  spawnKey: readonly number[] = [],
): SeedSequence {
  return { entropy: BigInt(entropy), spawnKey }
}

/** Little-endian 32-bit words, at least one. */
function wordsOf(value: bigint): number[] {
  const high = value >> 32n
  return [Number(value & 0xffffffffn), ...(high > 0n ? wordsOf(high) : [])]
}

function foldHalves(word: number): number {
  return (word ^ (word >>> 16)) >>> 0
}

/** A hash whose multiplier moves on with each word. */
function rollingHash(start: number, step: number): (word: number) => number {
  let multiplier = start
  return (word) => {
    const masked = word ^ multiplier
    multiplier = Math.imul(multiplier, step)
    return foldHalves(Math.imul(masked, multiplier))
  }
}

function mixedPool({ entropy, spawnKey }: SeedSequence): number[] {
  const hash = rollingHash(0x43b0d7e5, 0x931e8875)
  const words = wordsOf(entropy)
  const pool = Array.from({ length: poolSize }, (_, slot) => hash(words[slot] ?? 0))
  const stir = (slot: number, word: number): void => {
    pool[slot] = foldHalves(Math.imul(0xca01f9dd, pool[slot]) - Math.imul(0x4973f715, hash(word)))
  }
  for (const from of pool.keys()) for (const to of pool.keys()) if (from !== to) stir(to, pool[from])
  for (const word of [...words.slice(poolSize), ...spawnKey.flatMap((child) => wordsOf(BigInt(child)))])
    for (const slot of pool.keys()) stir(slot, word)
  return pool
}

/** `generate_state(count)`, as 32-bit words. */
export function generateState(sequence: SeedSequence, count: number): Uint32Array {
  const pool = mixedPool(sequence)
  const hash = rollingHash(0x8b51f9dd, 0x58f38ded)
  return Uint32Array.from({ length: count }, (_, index) => hash(pool[index % poolSize]))
}
