/** Sums and products arranged for the meter, which charges for every call as well as for the arithmetic. */
import { concatenate, matmul, multiply, reshape, slice, transpose, type Tensor } from '../../array'
import { first } from '../spans'

/** Each block times one matrix, as a single product, which is what Strassen's method rewards. */
export function timesTogether<Blocks extends Record<string, Tensor | undefined>>(
  blocks: Blocks,
  matrix: Tensor,
): Blocks {
  const entries = Object.entries(blocks).filter((entry): entry is [string, Tensor] => !!entry[1])
  const product = matmul(concatenate(entries.map(([, block]) => block)), matrix)
  let stop = 0
  return Object.fromEntries(
    entries.map(([name, { shape }]) => [name, slice(product, 0, stop, (stop += shape[0]))]),
  ) as Blocks
}

/** Narrower strips save less arithmetic than their calls are worth. */
const STRIP_ROWS = 256

/** left' @ right, where that is symmetric, from strips that end at the diagonal. */
export function symmetricProduct(left: Tensor, right: Tensor): Tensor {
  const size = left.shape[1]
  const strips = Math.max(1, Math.round(size / STRIP_ROWS))
  const rows = transpose(left)
  let done: Tensor | undefined
  for (let at = 1; at <= strips; at++) {
    const [start, stop] = [done?.shape[0] ?? 0, Math.round((size * at) / strips)]
    const strip = matmul(slice(rows, 0, start, stop), first(right, stop, 1))
    done = done ? concatenate([concatenate([done, transpose(first(strip, start, 1))], 1), strip]) : strip
  }
  return done!
}

/** Matrices as [row][term][column]. */
export function termsOf(matrices: readonly Tensor[]): Tensor {
  const [rows, columns] = matrices[0].shape
  return reshape(concatenate(matrices, 1), [rows, matrices.length, columns])
}

/**
 * For each p, the sum over k of terms[k] * (left[k][p] ⊗ right[k]), as [row][p][column]. However many
 * terms there are, it is one elementwise product and one batched one.
 */
export function sumOfTerms(terms: Tensor, left: Tensor, right: Tensor): Tensor {
  return matmul(transpose(left), multiply(terms, right))
}
