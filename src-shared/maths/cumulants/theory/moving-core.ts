/** Stage 4: the fourth cumulant passes the linear map. */
import { add, formula, multiply, routine, symmetricProduct, type Tensor } from '../../../array'
import { corner, first, overlay } from '../../spans'

/** The fourth cumulant is modelled as the six placements of the matrix T + s0 I with the identity. */
export interface Core {
  T: Tensor
  s0: Tensor
}

/** The core in three parts, of which only the first needs a matrix product. */
export interface SplitCore {
  /** Rows of T, in the live columns, ready to be multiplied with the legs. */
  rows: Tensor
  /** What is left of the diagonal, for every neuron. It reaches only the next diagonal. */
  diagonal: Tensor
  /** The multiple of the covariance that was taken out. */
  share?: Tensor
}

export const moveCore = routine(
  'moveCore',
  "Moves the fourth cumulant's core through the weights: its diagonal ga, and the off-diagonal of gm = W' T W. `rows` is already T W.",
  ({ rows, diagonal, share, W, C, columns }: SplitCore & { W: Tensor; C: Tensor; columns: number }) => {
    const left = first(W, rows.shape[0])
    const ga = formula('cs(left * rows) + diagonal @ W^2 + share', {
      left,
      rows,
      diagonal,
      W,
      share: share ?? 0,
    })
    const product = symmetricProduct(first(left, columns, 1), first(rows, columns, 1))
    if (!share) return { ga, gm: product }
    const base = multiply(share, C)
    return { ga, gm: overlay(base, 0, add(corner(base, columns), product)) }
  },
)
