import { z } from 'zod'
import { cast, equations, formula, routine, type Tensor } from '../../array'
import { VARIANCE_FLOOR } from '../../maths/gaussian'
import { symmetricRoot } from '../../maths/matrix-root'
import { sampleCovariance } from '../../maths/sample-moments'
import { defineBlock } from '../define'
import type { SamplingStep } from '../ports'

const firstLayerMoments = routine(
  'firstLayerMoments',
  'The exact mean and covariance of relu(x @ W): the arc-cosine kernel.',
  ({ W }: { W: Tensor }) => {
    const { m, S } = equations(
      { W, floor: VARIANCE_FLOOR },
      {
        C: 'gram(W)',
        sigma: 'sqrt(max(diag(C), floor))',
        scale: 'sigma ⊗ sigma',
        r: 'clip(C / scale, -1, 1)',
        m: 'sigma / sqrt(2 * pi)',
        S: 'scale * (r * (pi / 2 + asin(r)) + sqrt(1 - r^2) - 1) / (2 * pi)',
      },
    )
    return { m, S }
  },
)

export default defineBlock({
  type: 'first-layer-moments',
  title: 'Exact first-layer moments',
  family: 'sampling',
  help: {
    summary:
      "Removes the first layer's sampling error, for little cost, and gains little after whitening. It maps " +
      "that layer's samples so that their mean and spread are the exact ones.",
    formula: String.raw`h \leftarrow (h - \bar h)\, \hat S^{-1/2} S^{1/2} + m`,
    assumptions: 'The full form needs over a hundred rows a neuron.',
    cost: 'The map is merged into the next matrix. Measuring the full covariance costs n² a row.',
    source: 'The Phase 1 entries of marius_binner and A. Bulzan; Cho and Saul, 2009, for the covariance.',
  },
  parameters: {
    match: z
      .enum(['variance', 'covariance'])
      .default('variance')
      .meta({
        title: 'Match',
        description:
          'The whole covariance removes more noise, but costs half a layer more and needs many rows. The means ' +
          'are always matched.',
      }),
  },
  inputs: { network: 'network', after: 'samplingStep?' },
  outputs: { steps: 'samplingStep' },
  body: ({ network: { weights }, after = [] }, { match }) => {
    const remap: SamplingStep['remap'] = ({ h, mean, expectedCovariance }, layer) => {
      if (layer > 0) return undefined
      const exact = firstLayerMoments({ W: weights[0] })
      const [exactMean, S] = [exact.m, expectedCovariance(exact)]
      const root = (M: Tensor, inverse: boolean): Tensor => symmetricRoot({ M: cast(M, 'float64'), inverse })
      const matrix =
        match === 'covariance'
          ? formula('float32(A @ B)', { A: root(sampleCovariance({ h, mean }), true), B: root(S, false) })
          : formula('diag(sqrt(diag(S) / (cs((h - mean)^2) / N + floor)))', {
              S,
              h,
              mean,
              N: h.shape[0],
              floor: VARIANCE_FLOOR,
            })
      return equations({ matrix, mean, exactMean }, { matrix: 'matrix', offset: 'exactMean - mean @ matrix' })
    }
    return { steps: [...after, { remap }] }
  },
})
