import { z } from 'zod'
import { constant, matmul, named, normal, orthonormalize, type Tensor } from '../../array'
import { basesTimes, designTraits, padRows } from '../../maths/hadamard'
import { kerdockDimension, kerdockSigns } from '../../maths/kerdock'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'kerdock-points',
  title: 'Kerdock points',
  family: 'points',
  help: {
    summary:
      'Evenly spread inputs, which err less than as many random ones once the set is whole. They are ' +
      'mutually unbiased bases, the axes, and all their negatives: a spherical 5-design.',
    formula: String.raw`x = \pm\, \mathbb E[\chi_n]\; (H_j \odot c_u)\, Q / \sqrt n, \qquad |\langle H_j \odot c_u,\, H_k \odot c_v \rangle| = \sqrt n`,
    assumptions: 'The network is homogeneous, so only directions matter. Unbiased when rotated.',
    cost: 'The first layer is a fast transform, 2 n² log₂ n a basis, and the rotation about 5 n³. Each basis makes 2 n rows, n rounded up to a power of 4.',
    source: 'Kerdock, 1972; Calderbank, Cameron, Kantor and Seidel, 1997; the Phase 1 write-up.',
  },
  parameters: {
    bases: z
      .int()
      .min(1)
      .max(2048)
      .default(10)
      .meta({
        title: 'Bases',
        description:
          'More bases lower the error and raise the bill, by 2 n rows each. There are n / 2 besides the axes, ' +
          'and a larger number takes them all.',
        range: [1, 128],
        sizesBill: true,
      }),
    rotate: z
      .boolean()
      .default(false)
      .meta({
        title: 'Rotate',
        description:
          "Removes the fixed set's bias, for almost no cost, and makes the estimate random. It turns the whole " +
          'set by a random rotation Q.',
      }),
  },
  inputs: {},
  outputs: { points: 'points' },
  body: (_inputs, { bases, rotate }, { width }) => {
    const dimension = kerdockDimension(width)
    const count = Math.min(bases, dimension / 2)
    const { signs, rotation } = named({
      signs: constant(kerdockSigns(dimension, count), [count, dimension]),
      rotation: rotate ? orthonormalize(normal([dimension, width])) : undefined,
    })
    const times = (matrix: Tensor): Tensor =>
      basesTimes({ signs, W: rotation ? matmul(rotation, matrix) : padRows(matrix, dimension) })
    return { points: { ...designTraits(dimension), times } }
  },
})
