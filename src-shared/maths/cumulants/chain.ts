/**
 * Puffi's cumulant chain: a mean, a covariance, a factored third cumulant and a matrix core for the fourth,
 * carried through the layers. theory/ has its formulas, terms/ its optional terms, and savings/ all that only
 * lowers its bill. docs/cumulant-chains.md has the stages that the comments number.
 */
import { loop, relu, zeros, type Tensor } from '../../array'
import { publisher } from '../steps/publisher'
import type { Step } from '../steps/step'
import { afterRelu, readOut } from './after-relu'
import { beforeRelu } from './before-relu'
import { gainsAt } from './gains'
import { planOf } from './savings/plan'
import type { Settings } from './settings'
import type { State } from './state'
import { termsFor } from './terms'
import { CHAIN_VALUES, type Published } from './values'

export interface ChainResult {
  means: Tensor[]
  /** The last layer has none. */
  covariance: (layer: number) => Tensor | undefined
}

/** Past `layersRead`, its means are 0. */
export function cumulantChain(
  weights: readonly Tensor[],
  settings: Settings,
  steps: readonly Step[] = [],
  layersRead = weights.length,
): ChainResult {
  const [n, depth] = [weights[0].shape[0], weights.length]
  const terms = termsFor(settings, depth)
  const publish = publisher([...terms, ...steps], CHAIN_VALUES)
  const means: Tensor[] = []
  const hidden: Published[] = []
  let state: State | undefined
  loop('layer', 0, Math.min(layersRead, depth), (index) => {
    const [published, isLast] = [publish(index, weights[index]), index === depth - 1]
    const [plan, gains] = [planOf(index, n, depth, settings.cutoffs), gainsAt(index, settings.gains)]
    const context = { published, isLast, plan, gains, settings, terms }
    const layer = beforeRelu(weights[index], state, context)
    if (isLast) readOut(layer, context)
    else {
      state = afterRelu(layer, state, context, index === depth - 2)
      hidden.push(published)
    }
    means.push(published.report(relu(published.value('mean'))))
  })
  while (means.length < depth) means.push(zeros([n]))
  return { means, covariance: (layer) => hidden[layer]?.value('covariance') }
}
