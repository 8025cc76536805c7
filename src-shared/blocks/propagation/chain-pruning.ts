import { z } from 'zod'
import { defineBlock } from '../define'

const cutoff = (usual: number, title: string, description: string): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(-2)
    .max(20)
    .default(usual)
    .meta({ title, description: `Lower is cheaper and less accurate. ${description}`, range: [0, 4] })

export default defineBlock({
  type: 'chain-pruning',
  title: 'Chain pruning',
  family: 'propagation',
  help: {
    summary:
      "Takes about 40% off the cumulant chain's FLOPs at depth 16, for a few per cent more error. It skips neurons " +
      'that almost never fire, or almost always do. Each cutoff is a distance from the kink, in standard deviations: ' +
      'a lower one skips more.',
    formula: String.raw`\text{kept}_t = n\, \Phi\!\left(\frac{\text{cutoff}}{s_t}\right), \qquad s_t^2 = \frac{c_t}{1 - c_t}, \quad c_{t+1} = \frac{\sqrt{1 - c_t^2} + (\pi - \arccos c_t)\, c_t}{\pi}`,
    assumptions: "α, a neuron's mean in standard deviations, is spread as in an infinitely wide network.",
    cost: 'The deeper the network, the more neurons are far from the kink, and the more it saves.',
    source: "After Puffi's and Marius Binner's Phase 2 entries.",
  },
  parameters: {
    columns: cutoff(3, 'Keep pairs', 'A neuron further below the kink keeps only its mean and variance.'),
    live: cutoff(2.1, 'Pass skew on', 'A neuron further below the kink passes no skew to the next layer.'),
    deadHubs: cutoff(2.1, 'Make skew, below', 'A neuron further below the kink makes no skew of its own.'),
    onHubs: cutoff(2.4, 'Make skew, above', 'A neuron further above the kink makes no skew of its own.'),
    deadSliceRows: cutoff(
      2.4,
      'Pair skew, below',
      "A neuron further below the kink has its pairs' skew estimated, not computed.",
    ),
    onSliceRows: cutoff(
      2.4,
      'Pair skew, above',
      "A neuron further above the kink has its pairs' skew estimated, not computed.",
    ),
    coreRows: cutoff(
      1.3,
      'Pass tails on',
      'A neuron further below the kink passes on only the heavy tails that follow its covariance.',
    ),
    coreColumns: cutoff(
      1,
      'Receive tails',
      'A neuron further below the kink receives only those, and its own.',
    ),
    lastColumns: cutoff(
      2.9,
      'Last layer, skew',
      'At the last layer, a neuron further from the kink has its skew and tails estimated.',
    ),
    lastSliceRows: cutoff(
      2,
      'Last layer, terms',
      'At the last layer, a neuron further from the kink gets no tree or bend terms.',
    ),
    taper: z
      .number()
      .min(-2)
      .max(20)
      .default(0)
      .meta({
        title: 'Taper',
        description:
          'Higher is cheaper and less accurate. Every cutoff is this much lower at the first layer than at the last.',
        range: [0, 4],
      }),
  },
  inputs: { after: 'chainOptions?' },
  outputs: { options: 'chainOptions' },
  body: ({ after }, cutoffs) => ({ options: { ...after, cutoffs } }),
})
