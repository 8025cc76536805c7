import { z } from 'zod'
import { exactCovariance } from '../../maths/gaussian'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'exact-pairs',
  title: 'Exact pairs',
  family: 'propagation',
  help: {
    summary: 'A step that gives each pair of neurons its exact covariance after the ReLU, in float64.',
    formula: String.raw`\frac{S_{ij}}{\sigma_i \sigma_j} = r\, \Phi(a) \Phi(b) + \frac 1 {2\pi} \int_0^{\arcsin r} (r - \sin t)\, e^{-\frac{a^2 + b^2 - 2ab \sin t}{2 \cos^2 t}}\, dt`,
    assumptions: 'The pair is Gaussian. That, and not the pair formula, is what limits the accuracy.',
    cost: 'About 33 n² a node and layer.',
    source: 'The Phase 1 write-up; at zero means, the arc-cosine kernel of Cho and Saul, 2009.',
  },
  parameters: {
    nodes: z.int().min(2).max(64).default(20).meta({
      title: 'Nodes',
      description: 'Gauss-Legendre nodes. 20 are good to 1e-10 for correlations up to 0.99.',
      sizesBill: true,
    }),
  },
  inputs: { after: 'propagationStep?' },
  outputs: { steps: 'propagationStep' },
  body: ({ after = [] }, { nodes }) => ({
    steps: [...after, { pairs: ({ mu, v, C }) => exactCovariance({ mu, v, C, nodes }) }],
  }),
})
