/** Steps 1 and 4: the linear map, in a gauge that gives every pre-activation unit variance. */
import {
  argsort,
  equations,
  formula,
  gram,
  multiply,
  routine,
  slice,
  take,
  withDiagonal,
  type Tensor,
} from '../../array'
import { VARIANCE_FLOOR } from '../gaussian'
import type { LayerPlan } from './plan'
import { corner, first, overlay, padded } from './spans'

/** A layer's activations, in its own gauge and order. `S` covers the first neurons only. */
export interface Activations {
  m: Tensor
  variance: Tensor
  S: Tensor
  g: Tensor
  order?: Tensor
}

interface LinearInput {
  weights: Tensor
  previous?: Activations
  plan: LayerPlan
  isLast: boolean
}

export const linearMap = routine(
  'linearMap',
  `The weights W between two gauges, the means mu and the correlations C. The neurons are sorted, so that
those that matter come first.`,
  ({ weights, previous, plan, isLast }: LinearInput) => {
    if (!previous) {
      const { W, g, mu } = equations(
        { weights, floor: VARIANCE_FLOOR },
        { g: 'max(cs(weights^2), floor)^-0.5', W: 'weights * g', mu: '0 * g' },
      )
      return { W, g, mu, C: withDiagonal(gram(W), 1), order: undefined }
    }
    const paired = previous.S.shape[0]
    const rest = (x: Tensor): Tensor => slice(x, 0, paired)
    const rows = previous.order ? take(weights, previous.order) : weights
    const { raw, SW, g, mu } = equations(
      { ...previous, rows, paired, first, rest, floor: VARIANCE_FLOOR },
      {
        raw: 'rows / g↓',
        SW: 'S @ first(raw, paired)',
        v: `cs(first(raw, paired) * SW) ${paired < rows.shape[0] ? '+ rest(variance) @ rest(raw)^2' : ''}`,
        g: 'max(v, floor)^-0.5',
        mu: '(m @ raw) * g',
      },
    )
    const order = plan.isSorted ? argsort(formula(isLast ? 'abs(mu)' : '-mu', { mu })) : undefined
    const sorted = (x: Tensor): Tensor => (order ? take(x, order, x.shape.length - 1) : x)
    const W = sorted(multiply(raw, g))
    const C = formula('wd(clip(left.T @ right, -1, 1), 1)', {
      left: corner(W, paired, plan.columns),
      right: first(sorted(multiply(SW, g)), plan.columns, 1),
    })
    return { W, g: sorted(g), mu: sorted(mu), C, order }
  },
)

/** The fourth cumulant is modelled as the six placements of the matrix T + s0 I with the identity. */
export interface Core {
  T: Tensor
  s0: Tensor
}

interface CoreInput extends Core {
  /** The previous layer's covariance, if the part of T that is a multiple of it is to be moved exactly. */
  S?: Tensor
  W: Tensor
  C: Tensor
  rows: number
  columns: number
  diagonalGain: number
}

export const moveCore = routine(
  'moveCore',
  `The core after the linear map: its diagonal ga, and the off-diagonal of gm = W' T W. Where the product
leaves neurons out, they still get the part of T that is a multiple of the covariance.`,
  ({ T, s0, S, W, C, rows, columns, diagonalGain }: CoreInput) => {
    const n = W.shape[0]
    const share = S ? formula('sum(off(T) * S) / (sum(off(S)^2) + 1e-30)', { T, S }) : 0
    const { moved, ga } = equations(
      { T, S, s0, share, W, n, rows, diagonalGain, corner, first, padded },
      {
        rest: S ? 'T - share * S' : 'T',
        inProduct: 'diagonalGain * first(diag(rest), rows)',
        moved: 'wd(corner(rest, rows), inProduct) @ first(W, rows)',
        outside: 'padded(diag(rest), n) - padded(inProduct, n) + s0',
        ga: 'cs(first(W, rows) * moved) + outside @ W^2 + share',
      },
    )
    const product = formula('left.T @ right', {
      left: corner(W, rows, columns),
      right: first(moved, columns, 1),
    })
    if (!S) return { ga, gm: product }
    const base = multiply(share, C)
    return {
      ga,
      gm: overlay(base, 0, formula('corner(base, columns) + product', { base, columns, product, corner })),
    }
  },
)
