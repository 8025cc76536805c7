/** Step 4: the fourth cumulant passes the linear map. */
import { add, concatenate, equations, formula, multiply, routine, zeros, type Tensor } from '../../array'
import { symmetricProduct } from './products'
import { corner, first, overlay, padded } from './spans'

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

interface SplitInput extends Core {
  /** The covariance, where neurons are left out: they then keep the part of T that follows it. */
  S?: Tensor
  count: number
  live: number
  n: number
  diagonalGain: number
}

export const splitCore = routine(
  'splitCore',
  'Sets apart what needs no product: s0, and any multiple of the covariance.',
  ({ S, live, ...input }: SplitInput): SplitCore => {
    const { T, count } = input
    const share = S && formula('sum(off(S) * T) / (sum(off(S)^2) + 1e-30)', { T, S })
    const { square, diagonal } = equations(
      { ...input, S, share, corner, first, padded },
      {
        rest: S ? 'T - share * S' : 'T',
        inProduct: 'diagonalGain * first(diag(rest), count)',
        square: 'wd(corner(rest, count), inProduct)',
        diagonal: 'padded(diag(rest), n) - padded(inProduct, n) + s0',
      },
    )
    return {
      rows: count < live ? concatenate([square, zeros([count, live - count])], 1) : square,
      diagonal,
      share,
    }
  },
)

export const moveCore = routine(
  'moveCore',
  "The core after the linear map: its diagonal ga, and the off-diagonal of gm = W' T W. `rows` is already T W.",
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
