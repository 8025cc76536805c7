// Whetstone loads this file again each time you save it.
import { defineBlock, equations, z } from 'whetstone'

export default defineBlock({
  type: 'template',
  title: 'Template',
  family: 'correction',
  help: {
    summary: 'Shrinks every mean towards zero.',
    formula: String.raw`m \leftarrow \max(m - \delta,\ 0)`,
    assumptions: 'The estimate is too high by about the same amount everywhere.',
    cost: '2 n L.',
    source: 'My own idea.',
  },
  // Each parameter needs a default. The form, its slider and `--set` all come from here.
  parameters: {
    shift: z
      .number()
      .min(0)
      .default(0)
      .meta({ title: 'Shift', description: 'Taken off every mean.', range: [0, 0.01] }),
  },
  // Port types: network, points, samples, estimate, step, propagationStep, samplingStep. A final ? makes one optional.
  inputs: { estimate: 'estimate' },
  outputs: { estimate: 'estimate' },
  // The body is traced, not run: arrays have a shape here but no values. `means` is [depth][width].
  body: ({ estimate }, { shift }) => {
    const { shrunk } = equations({ means: estimate.means, shift }, { shrunk: 'max(means - shift, 0)' })
    return { estimate: { means: shrunk } }
  },
})
