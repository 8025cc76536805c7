import { z } from 'zod'
import { GAINS, plainGain, type Gains } from '../../maths/cumulants/gains'
import { defineBlock } from '../define'

export const titleOf = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)

const parameters = Object.fromEntries(
  Object.entries(GAINS).map(([name, term]) => [
    name,
    z
      .number()
      .min(-10)
      .max(10)
      .default(plainGain(name))
      .meta({
        title: titleOf(name),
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
  parameters: {
    ...parameters,
    layer: z
      .int()
      .min(1)
      .max(4096)
      .default(1)
      .meta({
        title: 'At layer',
        description:
          'One block alone holds at every layer. Wire several in a row, and each gain runs in a straight line from ' +
          "one block's layer to the next.",
        range: [1, 32],
      }),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, { layer, ...gains }) => ({
    options: { ...after, gains: { ...after?.gains, [layer]: gains } },
  }),
})
