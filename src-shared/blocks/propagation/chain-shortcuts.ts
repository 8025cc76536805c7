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
      "Takes a third off the cumulant chain's FLOPs, for almost the same error. It holds the skew in two matrices " +
      'where the chain has three, and leaves out the weakest terms.',
    formula: String.raw`V = U + \frac{X}{2e}, \qquad e \operatorname{Sym}(P, U, U) + \tfrac12 \operatorname{Sym}_6(P, U, X) \approx e \operatorname{Sym}(P, V, V)`,
    assumptions: 'X is small beside U, so the term in X² that the merge adds does no harm.',
    cost: 'Two legs save almost a third of the chain.',
    source: "The merged leg is in Puffi's and Marius Binner's Phase 2 entries.",
  },
  parameters: {
    twoLegs: z.boolean().default(true).meta({
      title: 'Two legs',
      description: 'A third fewer FLOPs, for about the same error. It merges the leg X into the leg U.',
    }),
    repair: z
      .boolean()
      .default(false)
      .meta({
        title: 'Thin repair',
        description:
          'A few per cent more FLOPs, and no less error at width 512. It mends what the legs get wrong about ' +
          'pairs of neurons with three vectors, in place of one.',
      }),
    treeFrom: count(
      1,
      1,
      'Tree terms from',
      'Later saves about 100 calls a layer, and adds a little error. Layers count from 0.',
    ),
    feedbackFrom: count(
      2,
      2,
      'Feedback from',
      'Later saves about 100 calls a layer, and adds error. Layers count from 0.',
    ),
    treeSources: count(
      1,
      3,
      'Tree terms reach',
      'More lowers the error a little, for few FLOPs. It is how many of the latest ReLUs get tree terms.',
    ),
    bendGenerations: count(
      1,
      3,
      'Bend terms reach',
      'One more takes about 4% off the error and adds as much to the bill. It is how many of the latest ReLUs get bend terms.',
    ),
    bendFrom: count(
      2,
      4,
      'Bend terms from',
      'Later saves about 1% of the bill a layer, and early layers hardly miss them. Layers count from 0.',
    ),
    bendAtLastLayer: z.boolean().default(true).meta({
      title: 'Bend at the end',
      description:
        'Less error in the layer that is scored, for about 2% more FLOPs: there bend terms need products of their own.',
    }),
    completeBend: z.boolean().default(false).meta({
      title: 'Whole bend terms',
      description:
        'About 1% more FLOPs and many calls, for no gain that can be measured. It adds their smallest part.',
    }),
    earlyCoreLayers: count(
      0,
      1,
      'Early core layers',
      'Each costs one more n³ product, and after the first they hardly lower the error. They give the heavy tails one more term.',
    ),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, shortcuts) => ({ options: { ...after, shortcuts } }),
})
