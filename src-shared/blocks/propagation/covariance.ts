import {
  equations,
  formula,
  gram,
  loop,
  matmul,
  max,
  named,
  sandwich,
  stack,
  zeros,
  type Tensor,
} from '../../array'
import { VARIANCE_FLOOR, mehlerCovariance, reluMoments, withSymmetricDiagonal } from '../../maths/gaussian'
import { defineBlock } from '../define'
import type { GaussianInput, Moments } from '../ports'

/** `size` is the largest variance before the ReLU, which bounds every entry of S. */
type State = Moments & { size: Tensor }

function gaussianInput(previous: State | undefined, W: Tensor): GaussianInput {
  const { mu, C } = named(
    previous
      ? { mu: matmul(previous.m, W), C: sandwich(previous.S, W, previous.size) }
      : { mu: zeros([W.shape[1]]), C: gram(W) },
  )
  const { v } = equations({ C, floor: VARIANCE_FLOOR }, { v: 'max(diag(C), floor)' })
  const { G0, G1, G2, M2 } = reluMoments({ mu, v })
  return { mu, C, v, G: [G0, G1, G2], M2 }
}

const gainPairs = (input: GaussianInput): Tensor => mehlerCovariance({ ...input, terms: 1 })

export default defineBlock({
  type: 'covariance-propagation',
  title: 'Covariance propagation',
  family: 'propagation',
  help: {
    summary: 'Carries a mean and a full covariance through the layers. Steps change how pairs pass the ReLU.',
    formula: String.raw`\mu = m W, \quad C = W^\top S W, \quad S'_{ij} = \Phi(\alpha_i)\, \Phi(\alpha_j)\, C_{ij} \;\; (i \ne j)`,
    assumptions:
      'Pre-activations are jointly Gaussian. Exact at the first layer; the bias then grows with depth.',
    cost: '3 n³ a layer.',
    source: "The contest's starter kit.",
  },
  parameters: {},
  inputs: { network: 'network', steps: 'propagationStep?' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights }, steps = [] }, _parameters, { depth }) => {
    const pairs = steps.findLast((step) => step.pairs)?.pairs ?? gainPairs
    const layers: State[] = []
    loop('layer', 0, depth, (layer) => {
      const input = gaussianInput(layers.at(-1), weights[layer])
      const S = withSymmetricDiagonal(
        named({ pairs: pairs(input) }).pairs,
        formula('M2 - G[0]^2', { ...input }),
      )
      let moments = { m: input.G[0], S }
      for (const { adjust } of steps) moments = adjust?.(moments, input, layer) ?? moments
      layers.push(named({ ...moments, size: max(input.v) }))
    })
    const { propagated } = named({ propagated: stack(layers.map(({ m }) => m)) })
    return { estimate: { means: propagated, covariance: (layer) => layers[layer].S } }
  },
})
