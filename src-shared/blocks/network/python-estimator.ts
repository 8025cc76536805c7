import { z } from 'zod'
import { input, originOf, type Tensor } from '../../array/trace'
import type { Round } from '../../contest/rounds'
import { UserError } from '../../errors'
import { defineBlock, type Block } from '../define'

/** Only the engine can read files, so it makes this block again with its own `meansOf`. */
export function pythonEstimator(meansOf: (file: string, round: Round) => Tensor): Block {
  return defineBlock({
    type: 'python-estimator',
    title: 'Python estimator',
    family: 'network',
    help: {
      summary:
        'Your own estimator.py, run as it is under the real flopscope. Its means feed any block that takes an ' +
        'estimate, and an export bundles its files.',
      formula: String.raw`m = \texttt{predict}(\text{mlp}, B)`,
      assumptions:
        'It runs as you, so it must be in a trusted folder. It is told the whole budget, and keeps no state ' +
        'from one MLP to the next.',
      cost: 'Measured by running it. Each MLP is scored on its own bill.',
      source: 'You.',
    },
    parameters: {
      file: z.string().default('estimator.py').meta({
        title: 'File',
        description:
          'A .py file, a submission folder or a .tar.gz. In a pipeline file, relative to that file.',
      }),
    },
    inputs: { network: 'network' },
    outputs: { estimate: 'estimate' },
    body: ({ network }, { file }, round) => {
      const isOwn = (W: Tensor, layer: number): boolean => {
        const { op, attributes } = originOf(W).node
        return op === 'weights' && attributes.layer === layer
      }
      if (!network.weights.every(isOwn))
        throw new UserError("It is given the MLP's own weights, so wire it straight to the Network block.")
      return { estimate: { means: meansOf(file, round as Round) } }
    },
  })
}

export default pythonEstimator((file, { depth, width }) => input(file, [depth, width]))
