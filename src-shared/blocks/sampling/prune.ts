import { z } from 'zod'
import { argsort, named, negative } from '../../array'
import { rarelyFiringProduct } from '../../maths/rarely-firing'
import { roundedCount, shareBeyond } from '../../maths/selection'
import { defineBlock } from '../define'
import type { Selection } from '../ports'
import { pilotAt, thresholdParameter } from './pilot'

export default defineBlock({
  type: 'prune',
  title: 'Prune dead neurons',
  family: 'sampling',
  help: {
    summary:
      "Lowers a forward pass's bill, for a small bias. It leaves out the neurons that almost never fire, " +
      'which a small pilot run finds. How many depends on the layer alone, so the bill is the same on every ' +
      'MLP.',
    formula: String.raw`\text{kept}_t = n\, \Phi\!\left(a \sqrt{(1 - \rho_t) / \rho_t}\right), \qquad \rho_{t+1} = \tfrac 1 \pi \left(\sqrt{1 - \rho_t^2} + \rho_t (\pi - \arccos \rho_t)\right)`,
    assumptions:
      'The neurons left out almost never fire, so a Gaussian estimate of their means stands in for them. An MLP with few dead neurons gets a small bias.',
    cost: 'Lowers each layer to the product of the two shares kept. The pilot pays in full for its own rows.',
    source:
      'The Phase 1 entries of bin_yong_bong and SOX; rarely firing neurons after marius_binner and kaileh57.',
  },
  parameters: {
    threshold: thresholdParameter(
      'Lower drops more neurons: a smaller bill, and a larger bias. This is a, how many standard deviations ' +
        "below zero a dropped neuron's mean would lie in a wide network.",
    ),
    coldNeurons: z
      .number()
      .min(0)
      .max(0.5)
      .default(0)
      .meta({
        title: 'Rarely firing',
        description:
          'Saves a little more, for a little more bias. This share of the width, the kept neurons that fire ' +
          'least, is passed on in only some rows.',
      }),
    coldRows: z
      .number()
      .min(0.01)
      .max(1)
      .default(0.3)
      .meta({
        title: 'Their rows',
        description:
          'Lower saves more and errs more. It is the share of rows that pass the rarely firing neurons on: ' +
          'those in which they fire most.',
      }),
  },
  inputs: { pilot: 'samples', after: 'samplingStep?' },
  outputs: { steps: 'samplingStep' },
  body: ({ pilot, after = [] }, { threshold, coldNeurons, coldRows }, { width }) => {
    const select = (layer: number): Selection | undefined => {
      const count = roundedCount(1 - shareBeyond(threshold, layer), width)
      if (count === width) return undefined
      const { v, alpha } = pilotAt(pilot, layer, width)
      const { order } = named({ order: argsort(negative(alpha)) })
      const cold = coldNeurons > 0 ? Math.min(count - 1, roundedCount(coldNeurons, width)) : 0
      return {
        order,
        count,
        v,
        times: cold ? (h, W) => rarelyFiringProduct({ h, W, cold, share: coldRows }) : undefined,
      }
    }
    return { steps: [...after, { select }] }
  },
})
