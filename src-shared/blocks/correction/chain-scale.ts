import { multiply } from '../../array'
import { defineBlock } from '../define'
import { scaleParameter } from './scale'

export default defineBlock({
  type: 'chain-scale',
  title: 'Scale in the chain',
  family: 'correction',
  help: {
    summary:
      'A dead end, which raises the error many times over. It scales the mean at every layer, and the correction compounds.',
    formula: String.raw`m_t \leftarrow c\, m_t \quad \text{for every } t`,
    assumptions: 'That a factor fitted on the output also suits each layer, which it does not.',
    cost: 'n a layer.',
    source: 'The Phase 1 write-up.',
  },
  parameters: { scale: scaleParameter },
  inputs: { after: 'propagationStep?' },
  outputs: { steps: 'propagationStep' },
  body: ({ after = [] }, { scale }) => ({
    steps: [...after, { adjust: ({ m, S }) => ({ m: multiply(m, scale), S }) }],
  }),
})
