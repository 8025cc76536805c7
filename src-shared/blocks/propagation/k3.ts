import { named, stack } from '../../array'
import { thirdOrderChain } from '../../maths/cumulants/k3'
import { defineBlock } from '../define'
import { asReplacements } from './moment-hooks'

export default defineBlock({
  type: 'k3',
  title: 'Third-order propagation',
  family: 'propagation',
  help: {
    summary:
      'In Phase 2, a hundredth of the error of covariance propagation, for thirty times its FLOPs. It also tracks how ' +
      'skewed neurons are, singly and in pairs, with one number for their heavy tails.',
    formula: String.raw`\kappa_3 = \sum_{\text{hubs } a} e_a \operatorname{Sym}(P_a, U_a, U_a) + \operatorname{Sym}(P_a, P_a, R_a), \qquad m = G_0 + \tfrac{z_3}{6} G_3 + \tfrac{z_4}{24} G_4`,
    assumptions: 'The network is much wider than it is deep: the error grows about as (L/n)³.',
    cost: '6 L² n³, since every earlier ReLU leaves three matrices that each later layer moves and reads.',
    source: "The Alignment Research Center's mlp_cumulant_propagation, at K = 3.",
  },
  parameters: {},
  inputs: { network: 'network', steps: 'propagationStep?' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights }, steps }) => ({
    estimate: named({ means: stack(thirdOrderChain(weights, asReplacements(steps))) }),
  }),
})
