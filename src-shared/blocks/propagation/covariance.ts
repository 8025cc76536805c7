import { equations, gram, loop, matmul, max, named, sandwich, stack, zeros, type Tensor } from '../../array'
import { VARIANCE_FLOOR, mehlerCovariance, reluMoments, withSymmetricDiagonal } from '../../maths/gaussian'
import { publisher, type PublishedLayer } from '../../maths/steps/publisher'
import { defineBlock } from '../define'
import type { Moments } from '../ports'
import { asReplacements } from './moment-hooks'

/** `size` is the largest variance before the ReLU, which bounds every entry of S. */
type State = Moments & { size: Tensor }

function passLayer(layer: PublishedLayer, W: Tensor, previous?: State): State {
  const moved = named(
    previous
      ? { mu: matmul(previous.m, W), C: sandwich(previous.S, W, previous.size) }
      : { mu: zeros([W.shape[1]]), C: gram(W) },
  )
  const floored = equations({ ...moved, floor: VARIANCE_FLOOR }, { v: 'max(diag(C), floor)' })
  const before = { preMean: moved.mu, preVariance: floored.v, preCovariance: moved.C }
  const { preMean: mu, preVariance: v, preCovariance: C } = { ...before, ...layer.offer(before) }

  const { G0, G1, G2, M2 } = reluMoments({ mu, v })
  const { variance } = equations({ G0, M2 }, { variance: 'M2 - G0^2' })
  layer.show({ mean: G0, variance })
  const { gate = G1 } = layer.offer({ gate: G1 })
  const { pairs } = named({ pairs: mehlerCovariance({ mu, v, C, G: [G0, gate, G2], terms: 1 }) })
  const after = { mean: G0, variance, covariance: withSymmetricDiagonal(pairs, variance) }
  const { mean: m, covariance: S } = { ...after, ...layer.offer(after) }
  return named({ m, S, size: max(v) })
}

export default defineBlock({
  type: 'covariance-propagation',
  title: 'Covariance propagation',
  family: 'propagation',
  help: {
    summary:
      'Far less error than mean propagation, well inside the free tenth of the budget. It carries a mean and a full covariance, and steps change how they pass the ReLU.',
    formula: String.raw`\mu = m W, \quad C = W^\top S W, \quad S'_{ij} = \Phi(\alpha_i)\, \Phi(\alpha_j)\, C_{ij} \;\; (i \ne j)`,
    assumptions:
      'Pre-activations are jointly Gaussian. Exact at the first layer; the bias then grows with depth.',
    cost: '3 n³ a layer.',
    source: "The contest's starter kit.",
  },
  parameters: {},
  inputs: { network: 'network', steps: 'propagationStep?' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights }, steps }, _parameters, { depth }) => {
    const publish = publisher(asReplacements(steps))
    const states: State[] = []
    const means: Tensor[] = []
    loop('layer', 0, depth, (index) => {
      const layer = publish(index, weights[index])
      states.push(passLayer(layer, weights[index], states.at(-1)))
      means.push(layer.report())
    })
    const { propagated } = named({ propagated: stack(means) })
    return { estimate: { means: propagated, covariance: (layer) => states[layer].S } }
  },
})
