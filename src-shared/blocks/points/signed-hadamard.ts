import { z } from 'zod'
import { formula, named, normal } from '../../array'
import { basesTimes, designTraits, padRows } from '../../maths/hadamard'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'hadamard-points',
  title: 'Signed Hadamard points',
  family: 'points',
  help: {
    summary:
      'Inputs of ±1 with a cheap first layer, but a bias that the Kerdock points avoid. They are ' +
      "Sylvester's Hadamard rows under random column signs, with the axes and all their negatives.",
    formula: String.raw`x = \pm\, \mathbb E[\chi_n]\; H_j \odot c_u / \sqrt n, \qquad c_u \in \{\pm 1\}^n`,
    assumptions: 'Directions of equal magnitudes stand in for the sphere, which leaves a small bias.',
    cost: 'The first layer is a fast transform, 2 n² log₂ n a basis. Each basis makes 2 n rows, n rounded up to a power of 2.',
    source: 'The Phase 1 write-up, where it was a dead end.',
  },
  parameters: {
    bases: z
      .int()
      .min(1)
      .max(1024)
      .default(10)
      .meta({
        title: 'Bases',
        description:
          'More bases lower the noise and raise the bill, by 2 n rows each. Each is one pattern of signs, and ' +
          'the axes are one basis more.',
        range: [1, 128],
        sizesBill: true,
      }),
  },
  inputs: {},
  outputs: { points: 'points' },
  body: (_inputs, { bases }, { width }) => {
    const dimension = 2 ** Math.ceil(Math.log2(width))
    const { signs } = named({ signs: formula('sign(noise)', { noise: normal([bases, dimension]) }) })
    return {
      points: {
        ...designTraits(dimension),
        times: (matrix) => basesTimes({ signs, W: padRows(matrix, dimension) }),
      },
    }
  },
})
