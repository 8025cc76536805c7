import { weightMatrices } from '../../array/trace'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'network',
  title: 'Network',
  family: 'network',
  help: {
    summary: 'The weights of the MLP that is being estimated. Every pipeline starts here.',
    formula: String.raw`h_t = \operatorname{relu}(h_{t-1} W_t), \quad h_0 = x \sim \mathcal N(0, I)`,
    assumptions: 'Square layers, no biases, and a ReLU after the last layer too.',
    cost: 'Free.',
    source: 'The ARC White-Box Estimation Challenge.',
  },
  parameters: {},
  inputs: {},
  outputs: { network: 'network' },
  body: (_inputs, _parameters, { width, depth }) => ({ network: { weights: weightMatrices(width, depth) } }),
})
