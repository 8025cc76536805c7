import { z } from 'zod'
import { asSymmetric, cast, formula, type Tensor } from '../../array'
import { exactCovariance } from '../../maths/gaussian'
import { defineBlock } from '../define'
import type { GaussianInput } from '../ports'

export default defineBlock({
  type: 'exact-pairs',
  title: 'Exact pairs',
  family: 'propagation',
  help: {
    summary:
      "Lowers covariance propagation's error by a few per cent, for many more calls. It is a step that gives each pair of neurons its exact covariance after the ReLU, in float64.",
    formula: String.raw`\frac{S_{ij}}{\sigma_i \sigma_j} = r\, \Phi(a) \Phi(b) + \frac 1 {2\pi} \int_0^{\arcsin r} (r - \sin t)\, e^{-\frac{a^2 + b^2 - 2ab \sin t}{2 \cos^2 t}}\, dt`,
    assumptions: 'The pair is Gaussian. That, and not the pair formula, is what limits the accuracy.',
    cost: 'About 33 n² a node and layer.',
    source: 'The Phase 1 write-up; at zero means, the arc-cosine kernel of Cho and Saul, 2009.',
  },
  parameters: {
    nodes: z.int().min(2).max(64).default(20).meta({
      title: 'Nodes',
      description:
        'Cost grows with them, and 20 are good to 1e-10 for correlations up to 0.99. They are the points of a Gauss-Legendre rule.',
      sizesBill: true,
    }),
  },
  inputs: { after: 'propagationStep?' },
  outputs: { steps: 'propagationStep' },
  body: ({ after = [] }, { nodes }) => {
    const pairs = ({ mu, v, C }: GaussianInput): Tensor => {
      // The product that made C rounds its two triangles differently, by more than flopscope may accept.
      const mirrored = asSymmetric(formula('(C + C.T) * 0.5', { C: cast(C, 'float64') }))
      const wide = { mu: cast(mu, 'float64'), v: cast(v, 'float64'), C: mirrored }
      return asSymmetric(cast(exactCovariance({ ...wide, nodes }), C.dtype))
    }
    return { steps: [...after, { pairs }] }
  },
})
