/** What the exported Strassen routines cost. It follows `python/strassen.ts` call by call. */
import type { DType, Node, StrassenPlan } from '../array/program'

export interface Product extends StrassenPlan {
  /** Rows, inner length and columns. */
  sides: readonly number[]
  dtype: DType
}

export interface StrassenCost {
  /** In the products of the smallest blocks, of which there are `smallest`. */
  productFlops: number
  smallest: number
  /** In the sums, and in the copies into and out of the buffers. */
  sumFlops: number
  calls: number
}

/** The views of one matrix in its buffer. `setup()` makes them once for all the products that can share them. */
export interface Layout extends StrassenPlan {
  role: 'left' | 'right' | 'result'
  dtype: DType
  /** Of a leaf. */
  rows: number
  columns: number
}

/** What the Strassen pass has marked a node with. */
export const planOf = ({ op, attributes }: Node): StrassenPlan | undefined =>
  op === 'matmul' || op === 'gram' ? attributes.strassen : undefined

export const leafSides = ({ sides, levels }: Product): number[] =>
  sides.map((length) => Math.ceil(length / (1 << levels)))

const halvesOf = (length: number): number[] => [Math.ceil(length / 2), Math.floor(length / 2)]
const plain = (m: number, k: number, n: number): number => m * n * (2 * k - 1)

/** Of one leaf. Its `products` are calls too. */
function leafCost(
  [m, k, n]: number[],
  leaves: StrassenPlan['leaves'],
): Record<'products' | 'productFlops' | 'sums' | 'sumFlops', number> {
  if (leaves === 'whole') return { products: 1, productFlops: plain(m, k, n), sums: 0, sumFlops: 0 }
  if (leaves !== 'halves') {
    let productFlops = 0
    for (let strip = 0; strip < leaves; strip++) {
      const [start, stop] = [Math.floor((m * strip) / leaves), Math.floor((m * (strip + 1)) / leaves)]
      productFlops += plain(stop - start, k, stop)
    }
    return { products: leaves, productFlops, sums: 0, sumFlops: 0 }
  }
  // Capitals are the longer halves.
  const [[M, m2], [K, k2], [N, n2]] = [m, k, n].map(halvesOf)
  const productFlops =
    2 * plain(M, K, N) + plain(M, k2, N) + 2 * plain(m2, K, n2) + plain(M, k2, n2) + plain(m2, k2, N)
  const operandSums = m2 * K + 2 * m2 * k2 + M * k2 + K * n2 + 2 * k2 * n2 + k2 * N
  const resultSums = 2 * M * N + M * n2 + 3 * m2 * n2 + m2 * N
  return { products: 7, productFlops, sums: 15, sumFlops: operandSums + resultSums }
}

const costs = new WeakMap<Product, StrassenCost>()

/** Its FLOPs, its calls and its time are each asked for in turn. */
export const strassenCost = (product: Product): StrassenCost =>
  costs.get(product) ?? costs.set(product, costOf(product)).get(product)!

function costOf(product: Product): StrassenCost {
  const { sides, levels, leaves } = product
  const [m, k, n] = leafSides(product)
  const [count, quadrants] = [7 ** levels, 4 ** levels]
  const [padsM, padsK, padsN] = sides.map((length) => length % (1 << levels) > 0)
  const [padsA, padsB] = [Number(padsM || padsK), Number(padsK || padsN)]
  const mirrors = Number(typeof leaves === 'number')
  const leaf = leafCost([m, k, n], leaves)
  // Level l adds 7^l · 4^(levels - l - 1) leaves at a time; this is the sum over l.
  const sums = ((count - quadrants) / 3) * (4 * m * k + 4 * k * n + 7 * m * n)
  const copies = quadrants * ((2 + padsA) * m * k + (2 + padsB) * k * n + (1 + 4 * mirrors) * m * n)
  return {
    productFlops: count * leaf.productFlops,
    smallest: count * leaf.products,
    sumFlops: count * leaf.sumFlops + sums + copies,
    calls: 5 + 12 * levels + leaf.products + leaf.sums + padsA + padsB + Number(padsM || padsN) + 2 * mirrors,
  }
}

export function layoutsOf(product: Product): Layout[] {
  const { levels, leaves, dtype } = product
  const [m, k, n] = leafSides(product)
  return [
    { role: 'left', dtype, rows: m, columns: k, levels, leaves },
    { role: 'right', dtype, rows: k, columns: n, levels, leaves },
    { role: 'result', dtype, rows: m, columns: n, levels, leaves },
  ]
}

export const layoutKey = ({ role, dtype, rows, columns, levels, leaves }: Layout): string =>
  `${role} ${dtype} ${rows} ${columns} ${levels} ${leaves}`

/** The calls that make its views. */
export function layoutCalls({ role, rows, columns, levels, leaves }: Layout): number {
  const isResult = Number(role === 'result')
  const always = 3 + levels + isResult
  if (leaves === 'whole') return always
  if (leaves !== 'halves') return always + 1 + isResult * leaves
  const turned = Number(rows > columns)
  return always + turned + 3 + (rows % 2) + isResult * (2 + turned + 2 * (rows % 2))
}

/** The values that it takes of each buffer. */
export function roomFor({ role, rows, columns, levels, leaves }: Layout): [buffer: string, values: number][] {
  const own: [string, number] = [role, 7 ** levels * rows * columns]
  if (role !== 'result' || leaves !== 'halves') return [own]
  return [own, ['spare', 2 * 7 ** levels * halvesOf(rows)[0] * halvesOf(columns)[0]]]
}
