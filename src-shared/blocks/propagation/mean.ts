import { equations, loop, named, ones, stack, zeros, type Tensor } from '../../array'
import { VARIANCE_FLOOR, reluMoments } from '../../maths/gaussian'
import { publisher } from '../../maths/steps/publisher'
import { defineBlock } from '../define'
import { asReplacements } from './moment-hooks'

export default defineBlock({
  type: 'mean-propagation',
  title: 'Mean propagation',
  family: 'propagation',
  help: {
    summary:
      'The cheapest estimate, and the least accurate. It carries a mean and a variance for each neuron, and no correlations.',
    formula: String.raw`\mu = m W, \quad \sigma^2 = s\, W^{\odot 2}, \quad m' = \mu\, \Phi(\mu/\sigma) + \sigma\, \varphi(\mu/\sigma)`,
    assumptions: 'Pre-activations are independent Gaussians. Exact at the first layer only.',
    cost: '5 n² a layer.',
    source: "The contest's starter kit.",
  },
  parameters: {},
  inputs: { network: 'network', steps: 'propagationStep?' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights }, steps }, _parameters, { width, depth }) => {
    const publish = publisher(asReplacements(steps))
    let after = named({ mean: zeros([width]), variance: ones([width]) })
    const means: Tensor[] = []
    loop('layer', 0, depth, (index) => {
      const layer = publish(index, weights[index])
      const before = equations(
        { ...after, W: weights[index], floor: VARIANCE_FLOOR },
        { preMean: 'mean @ W', preVariance: 'max(variance @ W^2, floor)' },
      )
      const { preMean: mu, preVariance: v } = { ...before, ...layer.offer(before) }
      const { G0, G1, M2 } = reluMoments({ mu, v })
      layer.show({ gate: G1 })
      after = equations({ G0, M2 }, { mean: 'G0', variance: 'M2 - mean^2' })
      after = { ...after, ...layer.offer(after) }
      means.push(layer.report())
    })
    return { estimate: named({ means: stack(means) }) }
  },
})
