/** What pruning skips is estimated, not zeroed. With no pruning, each of these changes nothing. */
import {
  concatenate,
  equations,
  formula,
  routine,
  slice,
  zeros,
  type Tensor,
  type Value,
} from '../../../array'
import { corner, first, overlay, padded, type Span } from '../../spans'
import type { Core, SplitCore } from '../theory/moving-core'
import { starSlice } from '../theory/star'

/** What the neurons from `paired` on add to the next variances, as if they were uncorrelated. */
export function unpairedVariance(variance: Tensor, W: Tensor, paired: number): Value {
  if (paired === W.shape[0]) return 0
  return formula('v @ rows^2', { v: slice(variance, 0, paired), rows: slice(W, 0, paired) })
}

/** The skipped rows and columns of the slice are those of the star `vb`, which has its column sums. */
export const wholeSlice = (b: Tensor, rows: Span, vb: Tensor, C: Tensor): Tensor =>
  overlay(starSlice(vb, C), rows.start, b)

/** Neurons beyond the plan's columns take the others' trend: z3 in proportion to mu, and the mean z4. */
export function forAllNeurons(mu: Tensor, z3: Tensor, z4: Tensor): { z3: Tensor; z4: Tensor } {
  const known = z3.shape[0]
  if (known === mu.shape[0]) return { z3, z4 }
  const trend = equations(
    { z3, z4, near: first(mu, known), far: slice(mu, 0, known), none: zeros([mu.shape[0] - known]) },
    { z3: 'far * ((z3 @ near) / (near @ near + 1))', z4: 'none + mean(z4)' },
  )
  return { z3: concatenate([z3, trend.z3]), z4: concatenate([z4, trend.z4]) }
}

interface SplitInput extends Core {
  /** The covariance, where neurons are left out: they then keep the part of T that follows it. */
  S?: Tensor
  count: number
  live: number
  n: number
  diagonalGain: Value
}

export const splitCore = routine(
  'splitCore',
  "Sets apart the parts of the fourth cumulant's core that need no product: s0, and any multiple of the covariance.",
  ({ S, live, ...input }: SplitInput): SplitCore => {
    const { T, count } = input
    const share = S && formula('sum(off(S) * T) / (sum(off(S)^2) + 1e-30)', { T, S })
    const { square, diagonal } = equations(
      { ...input, S, share, corner, first, padded },
      {
        rest: 'has(S) ? T - share * S : T',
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
