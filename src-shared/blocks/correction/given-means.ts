import { select } from '../../array'
import { layersIn } from '../../layer-list'
import type { Replacer } from '../../maths/steps/step'
import { defineBlock } from '../define'
import { layersParameter } from './layers'

export default defineBlock({
  type: 'given-means',
  title: 'Given means',
  family: 'correction',
  help: {
    summary:
      "A step that makes a block follow another estimate, such as your Python estimator's. The block reports " +
      'those means, and carries its own variances around them. So a corrector, or any step after this one, can ' +
      'work on an estimate that has means alone.',
    formula: String.raw`m_t \leftarrow a_t`,
    assumptions: 'At the chosen layers the estimate has real means, and no filler.',
    cost: 'Nothing itself.',
    source: 'Ours.',
  },
  parameters: { layers: layersParameter },
  inputs: { estimate: 'estimate', after: 'step?' },
  outputs: { steps: 'step' },
  body: ({ estimate: { means }, after = [] }, { layers }, { depth }) => {
    const isChosen = layersIn(layers, depth)
    const mean: Replacer = ({ index }) => (isChosen(index + 1) ? select(means, 0, index) : undefined)
    return { steps: [...after, { replace: { mean } }] }
  },
})
