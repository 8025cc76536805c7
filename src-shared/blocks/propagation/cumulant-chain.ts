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
      'The most accurate propagation: in Phase 2, a third of the error of third-order propagation for about the same ' +
      'cost. It tracks how skewed and heavy-tailed neurons are, singly and in pairs. Each ReLU adds a source of skew, ' +
      'held as thin matrices called legs, with a row for each of its neurons, the hubs. One matrix, the core, stands ' +
      'for the heavy tails. Options wired into it cut the bill about threefold.',
    formula: String.raw`\kappa_3 = \operatorname{Sym}(w, S) + \sum_a e_a \operatorname{Sym}(P_a, U_a, U_a) + \tfrac12 \operatorname{Sym}_6(P_a, U_a, X_a) + \text{repair}, \quad \kappa_4 = \operatorname{Sym}_6(T + s_0 I, I)`,
    assumptions: 'The network is much wider than it is deep: the error grows about as (L/n)³.',
    cost: '6 L² n³ with no options, since each layer moves the legs of every ReLU before it.',
    source: "Puffi's Phase 2 entry, which extends ARC's third-order propagation.",
  },
  parameters: {
    sphere: on(
      'Sphere input',
      "About 5% less error, for free. It takes the input's length out of the series, and puts it back exactly.",
    ),
    treeTerms: on(
      'Tree terms',
      'About 6% less error, for 2% more FLOPs. They add the heavy tails that a ReLU makes among correlated neurons.',
    ),
    bendTerms: on(
      'Bend terms',
      'About 20% less error, for 6% more FLOPs. They add the heavy tails that a ReLU makes when it bends a skewed input.',
    ),
    coreFeedback: on(
      'Core feedback',
      'Up to 4% less error, for almost no FLOPs but about 100 calls a layer. It lets the skew feed the core.',
    ),
    sweeps: z
      .int()
      .min(1)
      .max(200)
      .default(3)
      .meta({
        title: 'Sweeps',
        description:
          'More cost calls and hardly change the error. They are the iterations of each small fit.',
        range: [1, 8],
      }),
  },
  inputs: { network: 'network', options: 'chainOptions?', steps: 'propagationStep?' },
  outputs: { estimate: 'estimate' },
  body: ({ network: { weights }, options, steps }, switches, { width, layersRead }) => {
    if (width < LEAST_WIDTH) throw new UserError(`It needs a width of at least ${LEAST_WIDTH}, not ${width}.`)
    const { means, covariance } = cumulantChain(
      weights,
      settingsOf(switches, options),
      asReplacements(steps),
      layersRead,
    )
    return { estimate: { ...named({ means: stack(means) }), covariance } }
  },
})
