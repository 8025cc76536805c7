import { z } from 'zod'
import { named, stack } from '../../array'
import { UserError } from '../../errors'
import { cumulantChain } from '../../maths/cumulants/chain'
import { settingsOf } from '../../maths/cumulants/settings'
import { defineBlock } from '../define'
import { asReplacements } from './moment-hooks'

/** The traces that the fourth cumulant is built from divide by n - 2. */
const LEAST_WIDTH = 4

const on = (title: string, description: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(true).meta({ title, description })

export default defineBlock({
  type: 'cumulant-chain',
  title: 'Cumulant chain',
  family: 'propagation',
  help: {
    summary:
      'Carries a mean, a covariance, a factored third cumulant and a matrix core for the fourth. ' +
      'Options before it lower its bill.',
    formula: String.raw`\kappa_3 = \operatorname{Sym}(w, S) + \sum_a e_a \operatorname{Sym}(P_a, U_a, U_a) + \tfrac12 \operatorname{Sym}_6(P_a, U_a, X_a) + \text{repair}, \quad \kappa_4 = \operatorname{Sym}_6(T + s_0 I, I)`,
    assumptions: 'The network is much wider than it is deep: the error grows about as (L/n)³.',
    cost: '6 L² n³ with no options.',
    source: "Puffi's Phase 2 entry, which extends ARC's third-order propagation.",
  },
  parameters: {
    sphere: on('Sphere input', 'Treats the input as uniform on a sphere, and its radius exactly.'),
    treeTerms: on(
      'Block T',
      'The fourth cumulant along trees of correlations, read elementwise from the legs.',
    ),
    bendTerms: on('Block C', 'The fourth cumulant that a ReLU creates when it bends a third.'),
    coreFeedback: on('Block E', "The third cumulant's effect on the core."),
    sweeps: z
      .int()
      .min(1)
      .max(200)
      .default(3)
      .meta({ title: 'Sweeps', description: 'Iterations of each small fit.', range: [1, 8] }),
  },
  inputs: { network: 'network', options: 'chainOptions?', steps: 'propagationStep?' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights }, options, steps }, switches, { width }) => {
    if (width < LEAST_WIDTH) throw new UserError(`It needs a width of at least ${LEAST_WIDTH}, not ${width}.`)
    const { means, covariance } = cumulantChain(weights, settingsOf(switches, options), asReplacements(steps))
    return { estimate: { ...named({ means: stack(means) }), covariance } }
  },
})
