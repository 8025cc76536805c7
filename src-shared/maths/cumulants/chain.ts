/**
 * Puffi's cumulant chain: a mean, a covariance, a factored third cumulant and a matrix core for the fourth,
 * carried through the layers. docs/cumulant-chains.md has the steps that the comments here number.
 */
import { argsort, equations, loop, routine, take, type Tensor } from '../../array'
import { meanRadius } from '../gaussian'
import { derivative } from './edgeworth'
import { linearMap, type Activations } from './linear'
import { planOf } from './plan'
import { preActivations } from './pre-activations'
import { passRelu, type State } from './relu'
import type { Settings } from './settings'
import { overlay } from './spans'

export interface ChainResult {
  /** Each layer's means, not clipped at 0. */
  means: Tensor[]
  /** The last layer has none. */
  covariance: (layer: number) => Tensor | undefined
}

const wholeCovariance = routine(
  'wholeCovariance',
  "The covariance under a Gaussian input, in the network's own scale and order. A skipped neuron has only its variance.",
  ({ order, radius, ...activations }: Activations & { radius: number }) => {
    const { whole } = equations(
      { ...activations, overlay, radial: 1 - radius ** 2 },
      { whole: '(overlay(diag(variance), 0, S) + (radial * m) ⊗ m) / (g ⊗ g)' },
    )
    return order ? take(take(whole, argsort(order)), argsort(order), 1) : whole
  },
)

export function cumulantChain(weights: readonly Tensor[], settings: Settings): ChainResult {
  const [n, depth] = [weights[0].shape[0], weights.length]
  // The network is homogeneous, so the mean over the sphere gives the Gaussian mean.
  const radius = settings.sphere ? meanRadius(n) / Math.sqrt(n) : 1
  const means: Tensor[] = []
  const states: State[] = []
  loop('layer', 0, depth, (index) => {
    const [state, isLast] = [states.at(-1), index === depth - 1]
    const plan = planOf(index, n, depth, settings.cutoffs)
    const mapped = linearMap({ weights: weights[index], previous: state?.activations, plan, isLast })
    const layer = preActivations({ ...mapped, index, isLast, plan }, state, settings)
    const { g, order, neurons, table, allZ3 } = layer
    const restored = (x: Tensor): Tensor => (order ? take(x, argsort(order)) : x)
    const scope = { ...neurons, g, radius, restored, z3: allZ3, G6: derivative(table, 6) }
    const mean = isLast ? '(m + z3^2 * float32(G6) / 72)' : 'm'
    means.push(equations(scope, { mean: `restored(radius * ${mean} / g)` }).mean)
    if (!isLast) states.push(passRelu(layer, state, settings, index === depth - 2))
  })
  return {
    means,
    covariance: (layer) => states[layer] && wholeCovariance({ ...states[layer].activations, radius }),
  }
}
