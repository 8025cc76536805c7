// A block with array parameters, and a pipeline that uses it.
import { builtInBlocks } from '#shared/blocks/index'
import { arrayParameter, defineBlock, formula, z } from '#shared/blocks/public'
import { pipelineSchema, type Pipeline } from '#shared/pipeline/file'

const help = { summary: '', formula: '', assumptions: '', cost: '', source: '' }

export const shifter = defineBlock({
  ...{ type: 'shifter', title: 'Shifter', family: 'correction', help },
  parameters: {
    hidden: z.int().min(1).default(4),
    gain: z.number().default(1),
    inner: arrayParameter({
      shape: ({ width }, { hidden }) => [width, hidden],
      start: ({ normal, shape }) => normal() / Math.sqrt(shape[0]),
    }),
    outer: arrayParameter({ shape: ({ width }, { hidden }) => [hidden, width] }),
    shift: arrayParameter({ title: 'Shift', shape: ({ width, depth }) => [depth, width] }),
  },
  inputs: { estimate: 'estimate' },
  outputs: { estimate: 'estimate' },
  body: ({ estimate: { means } }, { gain, inner, outer, shift }) => ({
    estimate: {
      means: formula('means + gain * (means @ inner @ outer + shift)', { means, gain, inner, outer, shift }),
    },
  }),
})

export const withShifter = new Map(builtInBlocks).set('shifter', shifter)

export function shifted(parameters: object = {}, type = 'shifter'): Pipeline {
  return pipelineSchema.parse({
    ...{ format: 2, name: 'shifted', output: 'fix' },
    blocks: [
      { id: 'network', type: 'network' },
      { id: 'mean', type: 'mean-propagation', inputs: { network: 'network' } },
      { id: 'fix', type, parameters, inputs: { estimate: 'mean' } },
    ],
  })
}
