/** What one call of the exported `strassen` routine costs. It follows `python/strassen.ts` call by call. */
import type { ArrayType, Node } from '../array/program'

export interface StrassenCost {
  /** In the one batched product of the smallest blocks. */
  productFlops: number
  /** In the sums, and in the copies into and out of the buffers. */
  sumFlops: number
  calls: number
}

/** What the Strassen pass has marked a node with, or 0. */
export const levelsOf = (node: Node): number => (node.op === 'matmul' && node.attributes.strassen) || 0

type Shaped = readonly Pick<ArrayType, 'shape'>[]

const sidesOf = ([a, b]: Shaped): number[] => [...a.shape, b.shape[1]]

/** The rows, inner length and columns of the smallest products. */
export const leafSides = (operands: Shaped, levels: number): number[] =>
  sidesOf(operands).map((length) => Math.ceil(length / 2 ** levels))

export function strassenCost(operands: Shaped, levels: number): StrassenCost {
  const [m, k, n] = leafSides(operands, levels)
  const turned = Number(m > k) + Number(k > n) + Number(m > n)
  const [padsM, padsK, padsN] = sidesOf(operands).map((length) => length % 2 ** levels > 0)
  const [padsA, padsB] = [Number(padsM || padsK), Number(padsK || padsN)]
  // Level l adds 7^l · 4^(levels - l - 1) blocks at a time; this is the sum over l.
  const blocksAdded = (7 ** levels - 4 ** levels) / 3
  const copies = 4 ** levels * ((3 + padsA) * m * k + (3 + padsB) * k * n + 2 * m * n)
  return {
    productFlops: 7 ** levels * m * n * (2 * k - 1),
    sumFlops: blocksAdded * (4 * m * k + 4 * k * n + 7 * m * n) + copies,
    calls: 15 + 21 * levels + turned + padsA + padsB + Number(padsM || padsN),
  }
}

/** The cost of a product that the Strassen pass has marked. */
export function markedCost(node: Node, operands: readonly ArrayType[]): StrassenCost | undefined {
  const levels = levelsOf(node)
  return levels ? strassenCost(operands, levels) : undefined
}
