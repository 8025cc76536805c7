import { concatenate, multiply, named, slice, type Tensor, type Value } from '../../array'
import { valueOfFormula } from '../../array/formula'
import { defineBlock } from '../define'
import { scaleParameter } from './scale'

function scaleLastLayer(layers: Tensor, factor: Value): Tensor {
  const last = layers.shape[0] - 1
  const scaled = multiply(slice(layers, 0, last), factor)
  return last === 0 ? scaled : concatenate([slice(layers, 0, 0, last), scaled])
}

export default defineBlock({
  type: 'readout-scale',
  title: 'Readout scale',
  family: 'correction',
  help: {
    summary:
      "Removes most of covariance propagation's error, for almost no cost. That method overestimates the " +
      'final means, so this multiplies the last layer by a constant.',
    formula: String.raw`m_L \leftarrow c\, m_L`,
    assumptions: 'The bias is about the same share of every mean, on every MLP of one shape.',
    cost: 'n L.',
    source: 'The Phase 1 write-up.',
  },
  parameters: { scale: scaleParameter },
  inputs: { estimate: 'estimate' },
  outputs: { estimate: 'estimate' },
  body: ({ estimate: { means, variance } }, { scale }) => ({
    estimate: {
      means: named({ scaled: scaleLastLayer(means, scale) }).scaled,
      variance: variance && scaleLastLayer(variance, valueOfFormula('scale^2', { scale })),
    },
  }),
})
