import { abs, argsort, named } from '../../array'
import { roundedCount, shareBeyond } from '../../maths/selection'
import { defineBlock } from '../define'
import type { Selection } from '../ports'
import { pilotAt, thresholdParameter } from './pilot'

export default defineBlock({
  type: 'fold',
  title: 'Fold always-on neurons',
  family: 'sampling',
  help: {
    summary:
      "Lowers the last layer's bill, for almost no error. A neuron that is always on or always off is " +
      'linear, so its mean follows from the layer before, and only the others are sampled.',
    formula: String.raw`m_{L,i} = \mathbb E \operatorname{relu}\, \mathcal N\big((m_{L-1} W_L)_i,\ \sigma_i^2\big) \quad \text{where } |\alpha_i| \text{ is large}`,
    assumptions: 'The neurons folded almost never change sign.',
    cost: "Lowers the last layer's product to the share of neurons near the kink.",
    source: "SOX's Phase 1 entry.",
  },
  parameters: {
    threshold: thresholdParameter(
      'Lower samples fewer neurons: a smaller bill, and a larger bias. It is how many standard deviations ' +
        "from zero a folded neuron's mean would lie in a wide network.",
    ),
  },
  inputs: { pilot: 'samples', after: 'samplingStep?' },
  outputs: { steps: 'samplingStep' },
  body: ({ pilot, after = [] }, { threshold }, { width, depth }) => {
    const select = (layer: number): Selection | undefined => {
      const count = roundedCount(1 - 2 * shareBeyond(threshold, layer), width)
      if (layer < depth - 1 || count === width) return undefined
      const { v, alpha } = pilotAt(pilot, layer, width)
      return { ...named({ order: argsort(abs(alpha)) }), count, v }
    }
    return { steps: [...after, { select }] }
  },
})
