import { z } from 'zod'
import { named } from '../../array'
import { valueOfFormula } from '../../array/formula'
import type { Replacer } from '../../maths/steps/step'
import { layersIn } from '../../layer-list'
import { defineBlock } from '../define'
import { knob } from '../knob'
import { layersParameter } from './layers'

export default defineBlock({
  type: 'formula-step',
  title: 'Formula step',
  family: 'correction',
  help: {
    summary:
      'A step that replaces one value at each layer by an expression of your own, so that you can try a term with ' +
      'no file. It fits any propagation or forward pass. It can use the values that the block publishes, such as ' +
      'preMean, preVariance, skew, kurtosis, gate, mean and variance; value, for the one replaced; the weights W; ' +
      'the numbers p and q; and width, depth and layer (from 1). The functions are those of Formula.',
    formula: String.raw`x_t \leftarrow f(x_t, \ldots;\ p, q)`,
    assumptions: 'Whatever yours assumes. It is parsed, never run as code.',
    cost: 'n an operation on a vector, and n² on a matrix. A value that it does not use costs nothing.',
    source: 'Yours.',
  },
  parameters: {
    value: z.string().trim().min(1).max(100).default('mean').meta({
      title: 'Value',
      description:
        'The one to replace, such as mean, variance, skew or covariance. Replacing estimate changes no later layer.',
    }),
    expression: z.string().max(500).default('value').meta({
      title: 'Expression',
      description: 'For example: mean + q * skew * kurtosis * sqrt(preVariance)',
    }),
    layers: layersParameter,
    p: knob('p', 1),
    q: knob('q', 0),
  },
  inputs: { after: 'step?' },
  outputs: { steps: 'step' },
  body: ({ after = [] }, { value: name, expression, layers, p, q }, { width, depth }) => {
    const isChosen = layersIn(layers, depth)
    const replacer: Replacer = ({ values, weights: W, index }) => {
      const layer = index + 1
      if (!isChosen(layer)) return undefined
      const readable = { ...values }
      const scope = { ...readable, value: readable[name], W, p, q, width, depth, layer }
      // eslint-disable-next-line whetstone/formulas -- The text is the user's.
      return named({ custom: valueOfFormula(expression, scope) }).custom
    }
    return { steps: [...after, { replace: { [name]: replacer } }] }
  },
})
