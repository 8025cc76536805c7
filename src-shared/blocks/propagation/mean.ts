import { equations, loop, named, ones, stack, zeros, type Tensor } from '../../array'
import { VARIANCE_FLOOR, reluMoments } from '../../maths/gaussian'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'mean-propagation',
  title: 'Mean propagation',
  family: 'propagation',
  help: {
    summary: 'Carries a mean and a variance for each neuron, and no correlations.',
    formula: String.raw`\mu = m W, \quad \sigma^2 = s\, W^{\odot 2}, \quad m' = \mu\, \Phi(\mu/\sigma) + \sigma\, \varphi(\mu/\sigma)`,
    assumptions: 'Pre-activations are independent Gaussians. Exact at the first layer only.',
    cost: '5 n² a layer.',
    source: "The contest's starter kit.",
  },
  parameters: {},
  inputs: { network: 'network' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights } }, _parameters, { width, depth }) => {
    let { m, variance } = named({ m: zeros([width]), variance: ones([width]) })
    const means: Tensor[] = []
    loop('layer', 0, depth, (layer) => {
      const { G0, M2 } = reluMoments(
        equations(
          { m, variance, W: weights[layer], floor: VARIANCE_FLOOR },
          { mu: 'm @ W', v: 'max(variance @ W^2, floor)' },
        ),
      )
      ;({ m, variance } = equations({ G0, M2 }, { m: 'G0', variance: 'M2 - m^2' }))
      means.push(m)
    })
    return { estimate: named({ means: stack(means) }) }
  },
})
