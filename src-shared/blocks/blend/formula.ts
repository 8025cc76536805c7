import { z } from 'zod'
import { constant, equations } from '../../array'
import { defineBlock } from '../define'
import { knob } from '../knob'

export default defineBlock({
  type: 'formula',
  title: 'Formula',
  family: 'blend',
  help: {
    summary:
      'Corrects or blends estimates by an expression of your own, for almost no cost. ' +
      'It works on each neuron, from the estimates a, b and c, their variances var_a, var_b and var_c, ' +
      'the numbers p and q, width, depth, and layer (from 1). It has + - * / ^, comparisons, && and ||, ' +
      'c ? x : y, pi, abs, sign, sqrt, exp, log, asin, tanh, asinh, min, max, clip, Phi and phi.',
    formula: String.raw`m = f(a, b, c;\ p, q)`,
    assumptions: 'Whatever yours assumes. It is parsed, never run as code.',
    cost: 'n L an operation; 16 times that for exp, log and asin.',
    source: 'Yours.',
  },
  parameters: {
    expression: z.string().max(500).default('layer < depth ? a : p * a').meta({
      title: 'Expression',
      description: 'For example: p * a + (1 - p) * b',
    }),
    p: knob('p', 1),
    q: knob('q', 0),
  },
  inputs: { a: 'estimate', b: 'estimate?', c: 'estimate?' },
  outputs: { estimate: 'estimate' },
  body: (estimates, { expression, p, q }, { width, depth }) => {
    const arrays = Object.entries(estimates).flatMap(([name, estimate]) => [
      [name, estimate?.means] as const,
      [`var_${name}`, estimate?.variance] as const,
    ])
    const layer = constant(
      Array.from({ length: depth }, (_, index) => index + 1),
      [depth, 1],
    )
    const scope = { ...Object.fromEntries(arrays.filter(([, array]) => array)), p, q, width, depth, layer }
    // eslint-disable-next-line whetstone/formulas -- The text is the user's.
    return { estimate: { means: equations(scope, { custom: expression }).custom } }
  },
})
