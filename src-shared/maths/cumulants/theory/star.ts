/** A star is a third cumulant Sym(w, M): one vector times one matrix, in each of three placements. */
import { equations, formula, loop, routine, type Tensor } from '../../../array'

/** Its entries (i, i, j). */
export const starSlice = (w: Tensor, M: Tensor): Tensor => formula('diag(M) ⊗ w + (2 * w)↓ * M', { w, M })

/** The sum of its slice over i. */
export const starTrace = (w: Tensor, M: Tensor): Tensor => formula('tr(M) * w + 2 * (M @ w)', { w, M })

export const fitStar = routine(
  'fitStar',
  `The vector w whose third cumulant Sym(w, M) has the trace y, from (tr M + 2 M) w = y. Each sweep is exact
where M has one large eigenvalue, as a deep layer's covariance nearly does.`,
  ({ M, y, sweeps }: { M: Tensor; y: Tensor; sweeps: number }) => {
    let w: Tensor | undefined
    loop('sweep', 0, sweeps, () => {
      w = equations(
        { M, y, w, starTrace },
        {
          rest: 'has(w) ? y - starTrace(w, M) : y',
          image: 'M @ rest',
          largest: '(image @ image) / (abs(rest @ image) + 1e-30)',
          w: '(has(w) ? w : 0) + (rest - image / (tr(M) / 2 + largest)) / tr(M)',
        },
      ).w
    })
    return w!
  },
)
