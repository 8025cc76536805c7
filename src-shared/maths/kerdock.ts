/**
 * Sign patterns whose Walsh-Hadamard bases are mutually unbiased (Kerdock 1972; Calderbank, Cameron,
 * Kantor and Seidel 1997). They exist in dimensions 2^(m+1) with m odd: the powers of four.
 */

/** Irreducible polynomials over GF(2), by degree. */
const MODULI: Record<number, number> = { 1: 0x3, 3: 0xb, 5: 0x25, 7: 0x83, 9: 0x211, 11: 0x805 }

/** The least power of four that holds `width` coordinates. */
export function kerdockDimension(width: number): number {
  let dimension = 4
  while (dimension < width) dimension *= 4
  return dimension
}

/** The ±1 patterns of the first `count` bases, one after another. There are dimension / 2 in all. */
export function kerdockSigns(dimension: number, count = dimension / 2): number[] {
  const size = dimension / 2
  const degree = Math.log2(size)
  const times = (a: number, b: number): number => {
    let product = 0
    for (; b; b >>= 1) {
      if (b & 1) product ^= a
      a = a & (size >> 1) ? (a << 1) ^ MODULI[degree] : a << 1
    }
    return product
  }
  /** y, y², y⁴, … */
  const conjugates = (y: number): number[] => {
    const powers = [y]
    while (powers.length < degree) powers.push(times(powers.at(-1)!, powers.at(-1)!))
    return powers
  }
  const xor = (terms: number[]): number => terms.reduce((a, b) => a ^ b, 0)
  const trace = Array.from({ length: size }, (_, y) => xor(conjugates(y)))
  const quadratic = trace.map((_, y) => {
    const powers = conjugates(y).slice(1, (degree + 1) / 2)
    return trace[xor(powers.map((power) => times(power, y)))]
  })
  return Array.from({ length: count * dimension }, (_, index) => {
    const coordinate = index % dimension
    const y = times(Math.floor(index / dimension), coordinate % size)
    return quadratic[y] ^ (coordinate >= size ? trace[y] : 0) ? -1 : 1
  })
}
