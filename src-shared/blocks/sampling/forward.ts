import { concatenate, loop, matmul, named, negative, relu, stack, type Tensor } from '../../array'
import { sampleMoments } from '../../maths/sample-moments'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'forward',
  title: 'Forward pass',
  family: 'sampling',
  help: {
    summary: "Runs the points through the network, and averages each layer's activations.",
    formula: String.raw`\hat m_t = \frac 1 N \sum_s h_t(x_s)`,
    assumptions:
      'The variance treats rows, or mirrored pairs, as independent. For a design that overstates it.',
    cost: '2 n² a row and layer.',
    source: 'Monte Carlo.',
  },
  parameters: {},
  inputs: { network: 'network', points: 'points', steps: 'samplingStep?' },
  outputs: { estimate: 'estimate', samples: 'samples' },
  body: ({ network: { weights }, points: { times, mirrored }, steps = [] }, _parameters, { depth }) => {
    const activations: Tensor[] = []
    const moments: { mean: Tensor; variance: Tensor }[] = []
    const firstLayer = (): Tensor => {
      const { z } = named({ z: times(weights[0]) })
      return mirrored ? concatenate([z, negative(z)]) : z
    }
    loop('layer', 0, depth, (layer) => {
      let h = relu(layer === 0 ? firstLayer() : matmul(activations[layer - 1], weights[layer]))
      for (const { adjust } of steps) h = adjust?.(h, layer) ?? h
      activations.push(named({ h }).h)
      moments.push(sampleMoments({ h, mirrored }))
    })
    const { sampled, sampledVariance } = named({
      sampled: stack(moments.map(({ mean }) => mean)),
      sampledVariance: stack(moments.map(({ variance }) => variance)),
    })
    return { estimate: { means: sampled, variance: sampledVariance }, samples: { activations, mirrored } }
  },
})
