/** Stage 1: the linear map, in a gauge that gives every pre-activation unit variance. */
import {
  clip,
  equations,
  gram,
  multiply,
  routine,
  symmetricProduct,
  take,
  withDiagonal,
  type Tensor,
  type Value,
} from '../../../array'
import { VARIANCE_FLOOR } from '../../gaussian'
import { corner, first } from '../../spans'

/** A layer's activations, in its own gauge and order. `S` may cover the first neurons only. */
export interface Activations {
  m: Tensor
  variance: Tensor
  S: Tensor
  g: Tensor
  order?: Tensor
}

/** The weights between two gauges, the gauge g, and the pre-activations' means and correlations. */
export interface Mapped extends Record<'W' | 'g' | 'mu' | 'C', Tensor> {
  order?: Tensor
}

export const inputMap = routine(
  'inputMap',
  "The first layer's correlations C, and its weights W scaled to give each neuron unit variance.",
  ({ weights }: { weights: Tensor }): Mapped => {
    const { W, g, mu } = equations(
      { weights, floor: VARIANCE_FLOOR },
      { g: 'max(cs(weights^2), floor)^-0.5', W: 'weights * g', mu: '0 * g' },
    )
    return { W, g, mu, C: withDiagonal(gram(W), 1) }
  },
)

interface LinearInput {
  weights: Tensor
  previous: Activations
  /** What pruning decides: the neurons' order, how many get correlations, and what those with none add. */
  orderOf: (mu: Tensor) => Tensor | undefined
  columns: number
  unpairedVariance: (variance: Tensor, W: Tensor, paired: number) => Value
}

export const linearMap = routine(
  'linearMap',
  `Moves the means and the covariance through the weights, and scales each neuron to unit variance. The neurons
are sorted, so that those that matter come first.`,
  ({ weights, previous, orderOf, columns, unpairedVariance }: LinearInput): Mapped => {
    const paired = previous.S.shape[0]
    const rows = previous.order ? take(weights, previous.order) : weights
    const { m, variance, S } = previous
    const { gauged, SW, g, mu } = equations(
      { m, variance, S, before: previous.g, rows, paired, first, unpairedVariance, floor: VARIANCE_FLOOR },
      {
        raw: 'rows / before↓',
        SW: 'S @ first(raw, paired)',
        v: 'cs(first(raw, paired) * SW) + unpairedVariance(variance, raw, paired)',
        // A variance is negative only where the series has diverged. Its size is then the one scale at hand.
        g: 'max(abs(v), floor)^-0.5',
        gauged: 'raw * g',
        mu: 'm @ gauged',
      },
    )
    const order = orderOf(mu)
    const sorted = (x: Tensor): Tensor => (order ? take(x, order, x.shape.length - 1) : x)
    const W = sorted(gauged)
    const product = symmetricProduct(corner(W, paired, columns), first(sorted(multiply(SW, g)), columns, 1))
    const C = withDiagonal(clip(product, -1, 1), 1)
    return { W, g: sorted(g), mu: sorted(mu), C, order }
  },
)

export const regauged = routine(
  'regauged',
  'Scales each neuron back to unit variance, once a step has given it the variance v.',
  ({ order, ...input }: Mapped & { v: Tensor }): Mapped => {
    const { W, g, mu, C } = equations(
      { ...input, first, columns: input.C.shape[0] },
      {
        scale: 'v^-0.5',
        W: 'W * scale',
        g: 'g * scale',
        mu: 'mu * scale',
        C: 'wd(clip(C * (first(scale, columns) ⊗ first(scale, columns)), -1, 1), 1)',
      },
    )
    return { W, g, mu, C, order }
  },
)
