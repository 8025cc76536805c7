import { z } from 'zod'
import { furtherStep } from '../../maths/cumulants/further/step'
import { FURTHER_TERMS, TARGETS, type TermName } from '../../maths/cumulants/further/table'
import { defineBlock } from '../define'
import { titleOf } from './chain-gains'

const parameters = Object.fromEntries(
  Object.entries(FURTHER_TERMS).map(([name, { target, feature, order, isCentred }]) => [
    name,
    z
      .number()
      .min(-100)
      .max(100)
      .default(0)
      .meta({
        title: titleOf(name),
        description: `Adds G${order} times ${feature}${isCentred ? ", less the layer's mean of that," : ''} to ${TARGETS[target]}.`,
        range: [-1, 1],
      }),
  ]),
) as Record<TermName, z.ZodDefault<z.ZodNumber>>

export default defineBlock({
  type: 'further-terms',
  title: 'Further terms',
  family: 'correction',
  help: {
    summary:
      "Lowers the cumulant chain's error by a tenth or so, once trained. It adds terms of the next order: products of " +
      'two cumulants, stand-ins for the fifth and sixth, and sums over the other neurons. Each has one weight for all ' +
      'layers, and shrinks with the width as the error does. A weight of 0 leaves its term out.',
    formula: String.raw`m \leftarrow m + \sum_j w_j\, f_j\, G_{k_j}(\alpha), \qquad S \leftarrow S + \operatorname{sym} \sum_j w_j\, (f_j G_{k_j} \otimes G_1) \odot M_j`,
    assumptions:
      'The chain and its gains are those that it was trained with, at a width within a factor of two or so.',
    cost: 'About 25 n² a layer, and 50 calls.',
    source: "Ours, after the second-order terms of Marius Binner's Phase 2 entry and the sums of Yoo's.",
  },
  parameters,
  inputs: { after: 'step?' },
  outputs: { steps: 'step' },
  body: ({ after = [] }, weights, { depth }) => ({ steps: [...after, furtherStep(weights, depth)] }),
})
