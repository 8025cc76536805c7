import { named, stack } from '../../array'
import { defineBlock } from '../define'
import { forwardPass } from './forward-pass'

export default defineBlock({
  type: 'forward',
  title: 'Forward pass',
  family: 'sampling',
  help: {
    summary:
      'Estimates the means with no bias, and an error that falls as its bill rises. It runs the points through ' +
      "the network, and averages each layer's activations.",
    formula: String.raw`\hat m_t = \frac 1 N \sum_s h_t(x_s)`,
    assumptions:
      'The variance treats rows, or mirrored pairs, as independent. For a design, or after a control variate, that overstates it.',
    cost: '2 n² a row and layer.',
    source: 'Monte Carlo.',
  },
  parameters: {},
  inputs: { network: 'network', points: 'points', steps: 'samplingStep?' },
  outputs: { estimate: 'estimate', samples: 'samples' },
  body: ({ network: { weights }, points, steps = [] }) => {
    const layers = forwardPass(weights, points, steps)
    const { sampled, sampledVariance } = named({
      sampled: stack(layers.map(({ reported }) => reported)),
      sampledVariance: stack(layers.map(({ variance }) => variance)),
    })
    const samples = {
      activations: layers.map(({ h }) => h),
      preActivations: layers.map(({ z }) => z),
      mirrored: points.mirrored,
    }
    return { estimate: { means: sampled, variance: sampledVariance }, samples }
  },
})
