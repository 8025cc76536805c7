import { eye, formula, matmul, named } from '../../array'
import { UserError } from '../../errors'
import { symmetricRoot } from '../../maths/matrix-root'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'whiten',
  title: 'Whiten points',
  family: 'points',
  help: {
    summary:
      'Lowers the sampling error, by about half in Phase 1, for little cost. It transforms Gaussian points ' +
      'so that their covariance is exactly the identity.',
    formula: String.raw`X \leftarrow X \left(X^\top X / N\right)^{-1/2}`,
    assumptions: 'There are well more distinct rows than neurons. The bias falls as 1/N.',
    cost: 'n² a distinct row, and 13 n³. The map is merged into the first matrix.',
    source: "bin_yong_bong's Phase 1 entry.",
  },
  parameters: {},
  inputs: { points: 'points' },
  outputs: { points: 'points' },
  body: ({ points: { rows, times, mirrored } }, _parameters, { width }) => {
    const X = rows ?? times(eye(width))
    const [N] = X.shape
    if (N <= width)
      throw new UserError(`Whitening needs more than ${width} distinct rows, and there are ${N}.`)
    const { whitening } = named({
      whitening: symmetricRoot({ M: formula('gram(X) / N', { X, N }), inverse: true }),
    })
    return { points: { mirrored, times: (matrix) => times(matmul(whitening, matrix)) } }
  },
})
