import { z } from 'zod'
import { cast, matmul, named, normal } from '../../array'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'gaussian-points',
  title: 'Gaussian points',
  family: 'points',
  help: {
    summary:
      'Random inputs to average over: twice the rows give half the error, for twice the bill. They are ' +
      'independent Gaussians, or antithetic pairs of them.',
    formula: String.raw`x_s \sim \mathcal N(0, I), \qquad x_{s + N/2} = -x_s \text{ if antithetic}`,
    assumptions: 'None: the sample mean is unbiased. Pairs cancel the odd part of the network.',
    cost: '16 n a row drawn in float32 and 34 n in float64, and 2 n² a row for the first layer. A pair pays once.',
    source: 'Antithetic variates: Hammersley and Morton, 1956.',
  },
  parameters: {
    rows: z
      .int()
      .min(4)
      .max(1_000_000)
      .default(5500)
      .meta({
        title: 'Rows',
        description:
          'More rows lower the error and raise the bill in proportion. It is how many inputs go through the ' +
          'network; pairs round an odd count down.',
        scale: 'log',
        range: [100, 100_000],
        sizesBill: true,
      }),
    antithetic: z
      .boolean()
      .default(true)
      .meta({
        title: 'Antithetic',
        description:
          "Lowers the error a little, and halves the first layer's bill. Half the rows are drawn, and each is " +
          'used with its negative.',
      }),
    precision: z
      .enum(['float64', 'float32'])
      .default('float64')
      .meta({
        title: 'Draw in',
        description:
          'float32 costs half as much to draw, for the same error. The two give different draws, and float64 is ' +
          "numpy's default.",
      }),
  },
  inputs: {},
  outputs: { points: 'points' },
  body: (_inputs, { rows, antithetic, precision }, { width }) => {
    const drawn = antithetic ? Math.floor(rows / 2) : rows
    const { X } = named({ X: cast(normal([drawn, width], precision), 'float32') })
    return { points: { mirrored: antithetic, rows: X, times: (matrix) => matmul(X, matrix) } }
  },
})
