import { z } from 'zod'
import { eigh, equations, eye, named, routine, select, type Tensor } from '../../array'
import { UserError } from '../../errors'
import { VARIANCE_FLOOR } from '../../maths/gaussian'
import { sampleCovariance } from '../../maths/sample-moments'
import { defineBlock } from '../define'
import type { AffineMap, Moments, SamplingStep } from '../ports'
import { layerParameter } from './anchor-layer'

/** Directions with less than this share of the mean variance, such as dead neurons', are hardly stretched. */
const SOFTENING = 0.02
/** An entry of the anchor this many times the samples' total variance has diverged. */
const DIVERGED = 100

interface Inputs {
  sampled: Moments
  anchor: Moments
  rows: number
  noise: number
  meanTrust: number
}

const trustedGaps = routine(
  'trustedGaps',
  `The gaps from the samples' moments to the anchor's, shrunk to the share that sampling noise explains.
The covariance's gap has so many entries that its size measures the anchor's error closely. The mean's
only caps its own share, when it is beyond twice the noise of independent rows.`,
  (inputs: Inputs) => {
    const { dm, dS } = equations(
      { ...inputs, ...inputs.sampled, DIVERGED, floor: VARIANCE_FLOOR },
      {
        total: 'sum(diag(S)) + floor',
        gap: 'abs(anchor.S) < DIVERGED * total ? anchor.S - S : total',
        trust: 'min((noise / rows) * (1 + sum((S / total)^2)) / (sum((gap / total)^2) + floor), 1)',
        dS: 'trust * gap',
        shift: '(anchor.m - m)^2 < total ? anchor.m - m : 0',
        plausible: '(2 / rows) * total / (shift @ shift + floor)',
        dm: 'min(min(meanTrust * trust, plausible), 1) * shift',
      },
    )
    return { dm, dS }
  },
)

const gentlestMap = routine(
  'gentlestMap',
  `The affine map that adds dm to the mean and dS to the covariance while moving the rows least.
Its matrix I + A solves S A + A S + A S A = dS, by two steps in the eigenbasis of S.`,
  (inputs: Moments & { dm: Tensor; dS: Tensor }): AffineMap => {
    const { matrix, offset } = equations(
      { ...inputs, ...named(eigh(inputs.S)), I: eye(inputs.m.shape[0]), SOFTENING, floor: VARIANCE_FLOOR },
      {
        sums: 'values↓ + (values + (SOFTENING * mean(values) + floor))',
        turned: 'vectors.T @ dS @ vectors',
        first: 'turned / sums',
        A: 'vectors @ ((turned - (first * values) @ first) / sums) @ vectors.T',
        matrix: 'I + A',
        offset: 'dm - m @ A',
      },
    )
    return { matrix, offset }
  },
)

export default defineBlock({
  type: 'match-moments',
  title: 'Match moments',
  family: 'sampling',
  help: {
    summary:
      'Lowers the sampling error, at the price of a second estimate, the anchor, up to one layer. It maps that ' +
      "layer's rows so that their mean and covariance move towards the anchor's, as far as the two agree. That " +
      'gains more than a control variate on the means.',
    formula: String.raw`\hat S \leftarrow \hat S + \tau\, (S - \hat S), \qquad \tau = \min\left(1,\ \frac{c\, \big((\operatorname{tr} \hat S)^2 + |\hat S|^2\big)}{N\, |S - \hat S|^2}\right)`,
    assumptions:
      "The anchor's errors are independent of the samples', and there are many more rows than neurons.",
    cost: 'n² a row for the covariance, and 19 n³ for the map, which is merged into the next matrix.',
    source: 'Ours. It extends the control variate of Puffi and mliston from means to covariances.',
  },
  parameters: {
    layer: layerParameter(8, 'A shallower network uses its last but one.'),
    noise: z
      .number()
      .min(0)
      .max(10)
      .default(0.5)
      .meta({
        title: 'Noise',
        description:
          "Higher trusts the anchor more, and 0 not at all. It costs nothing. This is c, how noisy the samples' " +
          'covariance is beside that of independent Gaussian rows. The Kerdock design has 0.5.',
        range: [0, 2],
      }),
    meanTrust: z
      .number()
      .min(0)
      .max(10)
      .default(1.45)
      .meta({
        title: 'Trust in the mean',
        description:
          "Higher takes more noise out of the mean, and lets more of the anchor's error in. It costs nothing. " +
          'The mean moves this many times τ of its gap, and at most all of it.',
        range: [0, 3],
      }),
  },
  inputs: { anchor: 'estimate', after: 'samplingStep?' },
  outputs: { steps: 'samplingStep' },
  readsLayers: ({ layer }) => layer,
  body: ({ anchor: { means, covariance }, after = [] }, { layer: chosen, ...trust }, { depth }) => {
    if (!covariance)
      throw new UserError(
        'Input "anchor" needs a covariance, which Cumulant chain and Covariance propagation give.',
      )
    const remap: SamplingStep['remap'] = ({ h, mean, restrict, expectedCovariance }, layer) => {
      const whole = layer === Math.min(chosen, depth - 1) - 1 && covariance(layer)
      if (!whole) return undefined
      const m = restrict(select(means, 0, layer))
      const anchor = { m, S: expectedCovariance({ m, S: restrict(restrict(whole), 1) }) }
      const sampled = { m: mean, S: sampleCovariance({ h, mean }) }
      return gentlestMap({ ...sampled, ...trustedGaps({ sampled, anchor, rows: h.shape[0], ...trust }) })
    }
    return { steps: [...after, { remap }] }
  },
})
