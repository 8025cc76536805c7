import { z } from 'zod'
import { mehlerCovariance } from '../../maths/gaussian'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'mehler-pairs',
  title: 'Mehler pairs',
  family: 'propagation',
  help: {
    summary:
      "Gains most of what exact pairs do, for far less. It is a step that adds terms of Mehler's series to each pair's covariance; one term is the starter kit.",
    formula: String.raw`S_{ij} = \sum_{k=1}^{K} \frac{C_{ij}^k}{k!}\, G_{k,i}\, G_{k,j}, \qquad G_k = \partial_\mu^k\, \mathbb E \operatorname{relu}(z)`,
    assumptions: 'The pair is Gaussian. The series converges slowly where the correlation nears 1.',
    cost: '2 n² a term and layer.',
    source: 'Mehler, 1866.',
  },
  parameters: {
    terms: z.int().min(1).max(24).default(4).meta({
      title: 'Terms',
      description:
        'More cost a little each, and past 4 they hardly change the error. It is K, the highest power.',
      sizesBill: true,
    }),
  },
  inputs: { after: 'propagationStep?' },
  outputs: { steps: 'propagationStep' },
  body: ({ after = [] }, { terms }) => ({
    steps: [...after, { pairs: (input) => mehlerCovariance({ ...input, terms }) }],
  }),
})
