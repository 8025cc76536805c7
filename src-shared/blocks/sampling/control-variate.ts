import { z } from 'zod'
import { equations, eye, routine, select, slice, type Tensor } from '../../array'
import { VARIANCE_FLOOR } from '../../maths/gaussian'
import { sampleCovariance } from '../../maths/sample-moments'
import { defineBlock } from '../define'
import type { SamplingStep } from '../ports'
import { layerParameter } from './anchor-layer'

/** Enough for the leading directions, which are the only ones that a useful ridge leaves. */
const COVARIANCE_ROWS = 8192

interface Inputs {
  h: Tensor
  mean: Tensor
  anchor: Tensor
  ridge: number
  strength: number
}

const controlWeights = routine(
  'controlWeights',
  "Changes to the rows' weights that move their mean towards the anchor: a ridge regression, as weights.",
  (inputs: Inputs) => {
    const { h, mean } = inputs
    const [N, n] = h.shape
    const covariance = sampleCovariance({ h: slice(h, 0, 0, Math.min(N, COVARIANCE_ROWS)), mean })
    return equations(
      { ...inputs, covariance, N, I: eye(n), floor: VARIANCE_FLOOR },
      {
        gap: 'finite(anchor) ? anchor - mean : 0',
        beta: 'solve(covariance + (ridge * mean(diag(covariance)) + floor) * I, gap) * (strength / N)',
        change: 'h @ beta - mean @ beta',
      },
    ).change
  },
)

export default defineBlock({
  type: 'control-variate',
  title: 'Control variate',
  family: 'sampling',
  help: {
    summary:
      'Lowers the sampling error, at the price of a second estimate, the anchor, up to one layer. It reweights ' +
      "the rows so that this layer's mean moves towards the anchor's, and later layers inherit the correction.",
    formula: String.raw`w_s = \tfrac 1 N \left(1 + \rho\, (h_s - \bar h)^\top (\hat S + r\, \bar\lambda I)^{-1} (a - \bar h)\right)`,
    assumptions:
      'The samples err most along their leading directions, and the anchor about equally in all. So a direction of variance λ trusts the anchor by ρ λ / (λ + r λ̄).',
    cost: '2 n a row at this layer and n more at each later one, and one n × n covariance and solve.',
    source: 'The Phase 1 entries of Puffi and mliston.',
  },
  parameters: {
    layer: layerParameter(12, 'A shallower network uses its last.'),
    ridge: z
      .number()
      .min(1e-4)
      .max(1e4)
      .default(0.5)
      .meta({
        title: 'Ridge',
        description:
          'Higher trusts the anchor less: less of its bias comes in, and less noise goes. It costs nothing. ' +
          "This is r, about the anchor's MSE at this layer over the samples'.",
        scale: 'log',
        range: [1e-3, 100],
      }),
    strength: z.number().min(0).max(1.5).default(0.7).meta({
      title: 'Strength',
      description:
        '0 leaves the samples as they are, and 1 makes the whole correction. It costs nothing. This is ρ.',
    }),
  },
  inputs: { anchor: 'estimate', after: 'samplingStep?' },
  outputs: { steps: 'samplingStep' },
  readsLayers: ({ layer }) => layer,
  body: ({ anchor: { means }, after = [] }, { layer: chosen, ridge, strength }, { depth }) => {
    const reweigh: SamplingStep['reweigh'] = ({ h, mean, restrict }, layer) =>
      layer === Math.min(chosen, depth) - 1
        ? controlWeights({ h, mean, anchor: restrict(select(means, 0, layer)), ridge, strength })
        : undefined
    return { steps: [...after, { reweigh }] }
  },
})
