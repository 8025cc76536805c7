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
      "Takes about a fifth off the cumulant chain's FLOPs at depth 16, for some 4% to 8% more error. The skew from " +
      'old ReLUs has few directions left, so it is held in one small basis, and only that moves through the weights.',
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
      .meta({
        title: 'Rank',
        description: "Lower is cheaper and less accurate. It is the basis's size, as a share of the width.",
        range: [0.125, 0.5],
        sizesBill: true,
      }),
    foundedAt: layers(
      3,
      'Founded at',
      'Earlier lets the saving start sooner, with a worse basis. It is the layer, counting from 0, whose correlations give the basis.',
    ),
    jacobianAge: layers(
      7,
      'Age for P',
      'Lower is cheaper and less accurate. The leg P, a Jacobian, joins the basis this many layers after its ReLU.',
    ),
    covarianceAge: layers(
      4,
      'Age for U',
      'Lower is cheaper and less accurate. The other legs, covariances, can join sooner, but not while bend terms read them.',
    ),
    interval: layers(
      1,
      'Joins every',
      'Higher saves calls and time, for a few more FLOPs. Legs wait this many layers to join together, since each joining takes a QR factorisation.',
    ),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, sharing) => ({ options: { ...after, sharing } }),
})
