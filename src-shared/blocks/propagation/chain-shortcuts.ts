import { z } from 'zod'
import { defineBlock } from '../define'

const count = (least: number, usual: number, title: string, description: string): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .min(least)
    .max(64)
    .default(usual)
    .meta({ title, description, range: [least, 16] })

export default defineBlock({
  type: 'chain-shortcuts',
  title: 'Chain shortcuts',
  family: 'propagation',
  help: {
    summary:
      'An option for the cumulant chain: merges two of its three legs, and leaves out its weakest terms.',
    formula: String.raw`V = U + \frac{X}{2e}, \qquad e \operatorname{Sym}(P, U, U) + \tfrac12 \operatorname{Sym}_6(P, U, X) \approx e \operatorname{Sym}(P, V, V)`,
    assumptions: 'X is small beside U, so the term in X² that the merge adds does no harm.',
    cost: 'Two legs save almost a third of the chain.',
    source: "The merged leg is in Puffi's and Marius Binner's Phase 2 entries.",
  },
  parameters: {
    twoLegs: z.boolean().default(true).meta({ title: 'Two legs', description: 'Merges X into U.' }),
    repair: z
      .boolean()
      .default(false)
      .meta({ title: 'Thin repair', description: 'Without it, the star takes what the legs leave wrong.' }),
    treeFrom: count(1, 1, 'Block T from', 'The first layer with block T, counting from 0.'),
    feedbackFrom: count(2, 2, 'Block E from', 'The first layer with block E, counting from 0.'),
    treeSources: count(1, 3, 'Sources in block T', 'How many of the newest sources block T reads.'),
    bendGenerations: count(1, 3, 'Sources in block C', 'How many of the newest sources block C bends.'),
    bendFrom: count(2, 4, 'Block C from', 'The first layer with block C, counting from 0.'),
    bendAtLastLayer: z
      .boolean()
      .default(true)
      .meta({ title: 'Block C at the end', description: 'At the last layer it needs products of its own.' }),
    completeBend: z
      .boolean()
      .default(false)
      .meta({ title: 'Complete block C', description: "Adds the fold's smallest term." }),
    earlyCoreLayers: count(0, 1, 'Early core layers', 'How many layers spend one more product on the core.'),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, shortcuts) => ({ options: { ...after, shortcuts } }),
})
