import { z } from 'zod'
import { GAINS, type Gains } from '../../maths/cumulants/settings'
import { defineBlock } from '../define'

const parameters = Object.fromEntries(
  Object.entries(GAINS).map(([name, term]) => [
    name,
    z
      .number()
      .min(-10)
      .max(10)
      .default(1)
      .meta({
        title: name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
        description: `Scales ${term}.`,
        range: [0, 2],
      }),
  ]),
) as Record<keyof Gains, z.ZodDefault<z.ZodNumber>>

export default defineBlock({
  type: 'chain-gains',
  title: 'Chain gains',
  family: 'correction',
  help: {
    summary:
      "Lowers the cumulant chain's error by a tenth or so once fitted to one shape, at almost no cost. Each gain " +
      'multiplies one of its terms, and theory gives 1 for all.',
    formula: String.raw`\text{term} \leftarrow \text{gain} \cdot \text{term}`,
    assumptions:
      'The terms that the chain leaves out resemble those that it keeps, on every MLP of one shape.',
    cost: 'Almost none.',
    source: "After Marius Binner's Phase 2 entry, which trains its coefficients.",
  },
  parameters,
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, gains) => ({ options: { ...after, gains } }),
})
