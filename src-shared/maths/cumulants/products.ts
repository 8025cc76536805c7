/** Sums and products arranged for the meter, which charges for every call as well as for the arithmetic. */
import { concatenate, matmul, multiply, reshape, routine, slice, transpose, type Tensor } from '../../array'

/** Each block times one matrix, as a single product, which is what Strassen's method rewards. */
export function timesTogether<Blocks extends Record<string, Tensor | undefined>>(
  blocks: Blocks,
  matrix: Tensor,
  times: (stacked: Tensor, matrix: Tensor) => Tensor = matmul,
): Blocks {
  const entries = Object.entries(blocks).filter((entry): entry is [string, Tensor] => !!entry[1])
  const product = times(concatenate(entries.map(([, block]) => block)), matrix)
  let stop = 0
  return Object.fromEntries(
    entries.map(([name, { shape }]) => [name, slice(product, 0, stop, (stop += shape[0]))]),
  ) as Blocks
}

const carryThirdCumulant = routine(
  'carryThirdCumulant',
  "Moves the matrices that hold the earlier layers' third cumulants through this layer's weights.",
  ({ stacked, W }: { stacked: Tensor; W: Tensor }) => matmul(stacked, W),
)

/** `timesTogether` with a layer's weights. It is a chain's largest product, so it has a name in the bill. */
export const throughWeights: typeof timesTogether = (blocks, W) =>
  timesTogether(blocks, W, (stacked) => carryThirdCumulant({ stacked, W }))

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
