/** Step 1: the linear map, in a gauge that gives every pre-activation unit variance. */
import {
  argsort,
  clip,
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
import { symmetricProduct } from './products'
import { corner, first } from './spans'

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
    const { gauged, SW, g, mu } = equations(
      { ...previous, rows, paired, first, rest, floor: VARIANCE_FLOOR },
      {
        raw: 'rows / g↓',
        SW: 'S @ first(raw, paired)',
        v: `cs(first(raw, paired) * SW) ${paired < rows.shape[0] ? '+ rest(variance) @ rest(raw)^2' : ''}`,
        // A variance is negative only where the series has diverged. Its size is then the one scale at hand.
        g: 'max(abs(v), floor)^-0.5',
        gauged: 'raw * g',
        mu: 'm @ gauged',
      },
    )
    const order = plan.isSorted ? argsort(formula(isLast ? 'abs(mu)' : '-mu', { mu })) : undefined
    const sorted = (x: Tensor): Tensor => (order ? take(x, order, x.shape.length - 1) : x)
    const W = sorted(gauged)
    const product = symmetricProduct(
      corner(W, paired, plan.columns),
      first(sorted(multiply(SW, g)), plan.columns, 1),
    )
    const C = withDiagonal(clip(product, -1, 1), 1)
    return { W, g: sorted(g), mu: sorted(mu), C, order }
  },
)
