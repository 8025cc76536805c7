import { abs, argsort, named } from '../../array'
import { roundedCount, shareBeyond } from '../../maths/selection'
import { defineBlock } from '../define'
import type { Selection } from '../ports'
import { pilotAlpha, thresholdParameter } from './pilot'

export default defineBlock({
  type: 'fold',
  title: 'Fold always-on neurons',
  family: 'sampling',
  help: {
    summary:
      "A step that samples only the last layer's neurons near the kink. An always-on neuron is linear, so its " +
      'mean follows from the means before it.',
    formula: String.raw`m_{L,i} = \operatorname{relu}(m_{L-1} W_L)_i \quad \text{where } |\alpha_i| \text{ is large}`,
    assumptions: 'The neurons folded almost never change sign.',
    cost: "Lowers the last layer's product to the share of neurons near the kink.",
    source: "SOX's Phase 1 entry.",
  },
  parameters: {
    threshold: thresholdParameter('A wide network would fold the neurons this many deviations from zero.'),
  },
  inputs: { pilot: 'samples', after: 'samplingStep?' },
  outputs: { steps: 'samplingStep' },
  body: ({ pilot, after = [] }, { threshold }, { width, depth }) => {
    const select = (layer: number): Selection | undefined => {
      const count = roundedCount(1 - 2 * shareBeyond(threshold, layer), width)
      if (layer < depth - 1 || count === width) return undefined
      return { ...named({ order: argsort(abs(pilotAlpha(pilot, layer, width))) }), count }
    }
    return { steps: [...after, { select }] }
  },
})
