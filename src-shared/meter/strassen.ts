/** What one call of the exported `strassen` routine costs. It follows `python/strassen.ts` call by call. */
import { bytesOf, type ArrayType, type Node } from '../array/program'

export interface StrassenCost {
  /** In the one batched product of the smallest blocks. */
  productFlops: number
  /** In the sums, and in the copies into and out of the buffers. */
  sumFlops: number
  calls: number
  /** The buffers of the two operands and of the result, which are all alive at once. */
  bufferBytes: number[]
}

export function strassenCost([a, b]: readonly ArrayType[], levels: number): StrassenCost {
  const sides = [...a.shape, b.shape[1]]
  const [m, k, n] = sides.map((length) => Math.ceil(length / 2 ** levels))
  const [padsM, padsK, padsN] = sides.map((length) => length % 2 ** levels > 0)
  const [padsA, padsB] = [Number(padsM || padsK), Number(padsK || padsN)]
  // Level l adds 7^l · 4^(levels - l - 1) blocks at a time; this is the sum over l.
  const blocksAdded = (7 ** levels - 4 ** levels) / 3
  const copies = 4 ** levels * ((3 + padsA) * m * k + (3 + padsB) * k * n + 2 * m * n)
  return {
    productFlops: 7 ** levels * m * n * (2 * k - 1),
    sumFlops: blocksAdded * (4 * m * k + 4 * k * n + 7 * m * n) + copies,
    calls: 14 + 21 * levels + padsA + padsB + Number(padsM || padsN),
    bufferBytes: [m * k, k * n, m * n].map((block) => bytesOf({ ...a, shape: [7 ** levels, block] })),
  }
}

/** The cost of a product that the Strassen pass has marked. */
export function markedCost(node: Node, operands: readonly ArrayType[]): StrassenCost | undefined {
  const levels = node.op === 'matmul' && node.attributes.strassen
  return levels ? strassenCost(operands, levels) : undefined
}
