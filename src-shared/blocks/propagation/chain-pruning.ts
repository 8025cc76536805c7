import { z } from 'zod'
import { defineBlock } from '../define'

const cutoff = (usual: number, title: string, description: string): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(-2)
    .max(20)
    .default(usual)
    .meta({ title, description, range: [0, 4] })

export default defineBlock({
  type: 'chain-pruning',
  title: 'Chain pruning',
  family: 'propagation',
  help: {
    summary:
      'An option for the cumulant chain: leaves neurons that are nearly always off, or always on, out of its ' +
      'products. Each cutoff on |α| becomes a fixed share of the width at each layer.',
    formula: String.raw`\text{kept}_t = n\, \Phi\!\left(\frac{\text{cutoff}}{s_t}\right), \qquad s_t^2 = \frac{c_t}{1 - c_t}, \quad c_{t+1} = \frac{\sqrt{1 - c_t^2} + (\pi - \arccos c_t)\, c_t}{\pi}`,
    assumptions: "α, a neuron's mean in standard deviations, is spread as in an infinitely wide network.",
    cost: 'Saves about half of the products at depth 16, and more in a deeper network.',
    source: "After Puffi's and Marius Binner's Phase 2 entries.",
  },
  parameters: {
    columns: cutoff(3, 'Columns', 'A neuron further off keeps only its mean and variance.'),
    live: cutoff(2.1, 'Live', 'A neuron further off passes no third cumulant on.'),
    deadHubs: cutoff(2.1, 'Hubs, off side', 'A neuron further off creates no third cumulant.'),
    onHubs: cutoff(2.4, 'Hubs, on side', 'Nor does one further on.'),
    deadSliceRows: cutoff(
      2.4,
      'Slice rows, off side',
      'A neuron further off gets an estimated row of the slice.',
    ),
    onSliceRows: cutoff(2.4, 'Slice rows, on side', 'So does one further on.'),
    coreRows: cutoff(
      1.3,
      'Core rows',
      'A neuron further off passes on only the part of the core that follows S.',
    ),
    coreColumns: cutoff(1, 'Core columns', 'A neuron further off receives only that part, and its diagonal.'),
    lastColumns: cutoff(
      2.9,
      'Last columns',
      'At the last layer, a neuron further out gets estimated cumulants.',
    ),
    lastSliceRows: cutoff(
      2,
      'Last slice rows',
      'At the last layer, a neuron further out skips blocks T and C.',
    ),
    taper: cutoff(0, 'Taper', 'How much narrower each cutoff is at the first layer than at the last.'),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, cutoffs) => ({ options: { ...after, cutoffs } }),
})
