import { z } from 'zod'
import { equations } from '../../array'
import { UserError } from '../../errors'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'adaptive-blend',
  title: 'Adaptive blend',
  family: 'blend',
  help: {
    summary:
      'Lowers the error by mixing a sampled estimate with an analytic one, for little cost. Each neuron ' +
      'trusts its samples more, the less noisy they are.',
    formula: String.raw`m_i = \lambda_i\, m_{\text{sampled},i} + (1 - \lambda_i)\, m_{\text{analytic},i}, \qquad \lambda_i = \frac{b^2}{b^2 + \operatorname{Var}_i}`,
    assumptions: "The analytic estimate's squared error is about b² for every neuron.",
    cost: '5 n L, and it makes the forward pass measure its variances: 2 n a row and layer.',
    source: 'The Phase 1 write-up.',
  },
  parameters: {
    squaredBias: z
      .number()
      .min(1e-20)
      .max(1)
      .default(4e-5)
      .meta({
        title: 'Squared bias',
        description:
          'Higher trusts the samples more, and lower the analytic estimate. It costs nothing. This is b², that ' +
          "estimate's expected squared error.",
        scale: 'log',
        range: [1e-9, 1e-2],
      }),
  },
  inputs: { analytic: 'estimate', sampled: 'estimate' },
  outputs: { estimate: 'estimate' },
  body: ({ analytic, sampled }, { squaredBias }) => {
    if (!sampled.variance)
      throw new UserError('Input "sampled" needs an estimate with a variance, such as a forward pass.')
    const { blended, variance } = equations(
      { analytic, sampled, squaredBias },
      {
        trust: 'squaredBias / (squaredBias + sampled.variance)',
        blended: 'analytic.means + trust * (sampled.means - analytic.means)',
        variance: 'trust^2 * sampled.variance',
      },
    )
    return { estimate: { means: blended, variance } }
  },
})
