import { z } from 'zod'
import { defineBlock } from '../define'

const layers = (usual: number, title: string, description: string): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .min(1)
    .max(1000)
    .default(usual)
    .meta({ title, description, range: [1, 16] })

export default defineBlock({
  type: 'shared-basis',
  title: 'Shared basis',
  family: 'propagation',
  help: {
    summary:
      'An option for the cumulant chain: holds old legs in one low-rank basis, and moves only the basis.',
    formula: String.raw`\text{leg} \approx Y G, \qquad G \leftarrow G\, \operatorname{diag}(d)\, W, \qquad b = (J^\top Y)\, G`,
    assumptions:
      'A product of many layers has few strong directions. A covariance between layers has fewer still.',
    cost: 'A leg in the basis costs about its rank over the number of live neurons, as a share of a dense leg.',
    source: "After Puffi's, Marius Binner's and Matt Liston's Phase 2 entries, which give all legs one age.",
  },
  parameters: {
    rank: z
      .number()
      .min(0.01)
      .max(1)
      .default(0.3125)
      .meta({ title: 'Rank', description: 'As a share of the width.', range: [0.125, 0.5], sizesBill: true }),
    foundedAt: layers(3, 'Founded at', 'The layer, counting from 0, whose correlations give the basis.'),
    jacobianAge: layers(7, 'Age of P', 'How many layers after its birth the leg P joins.'),
    covarianceAge: layers(4, 'Age of U', 'The same for the other legs. None joins while block C bends it.'),
    interval: layers(
      1,
      'Joins every',
      'Legs wait and join together, since each joining takes a QR factorisation.',
    ),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, sharing) => ({ options: { ...after, sharing } }),
})
