import { z } from 'zod'
import { equations, formula } from '../../array'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'fixed-blend',
  title: 'Fixed blend',
  family: 'blend',
  help: {
    summary:
      'Lowers the error where two estimates err in different ways, for almost no cost. It averages them, ' +
      'with one weight for every neuron.',
    formula: String.raw`m = \lambda\, m_\text{sampled} + (1 - \lambda)\, m_\text{analytic}`,
    assumptions: 'The two errors are unrelated, so averaging shrinks them.',
    cost: '3 n L.',
    source: 'The Phase 1 write-up.',
  },
  parameters: {
    weight: z.number().min(0).max(1).default(0.45).meta({
      title: 'Weight',
      description: '0 is the analytic estimate alone, and 1 the sampled one. It costs nothing. This is λ.',
    }),
  },
  inputs: { analytic: 'estimate', sampled: 'estimate' },
  outputs: { estimate: 'estimate' },
  body: ({ analytic, sampled }, { weight }) => {
    const scope = { analytic, sampled, weight }
    const { blended } = equations(scope, {
      blended: 'weight * sampled.means + (1 - weight) * analytic.means',
    })
    const variance =
      (sampled.variance || analytic.variance) &&
      formula(
        '(has(sampled.variance) ? weight^2 * sampled.variance : 0) + (has(analytic.variance) ? (1 - weight)^2 * analytic.variance : 0)',
        scope,
      )
    return { estimate: { means: blended, variance } }
  },
})
