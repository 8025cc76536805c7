import { equations, routine, type Tensor } from '../../array'
import { VARIANCE_FLOOR } from '../../maths/gaussian'
import { defineBlock } from '../define'
import type { GaussianInput, Moments } from '../ports'

const stripAmplitude = routine(
  'stripAmplitude',
  `The covariance of g in h = s * g, where g is Gaussian and s an amplitude of mean 1.
The variance of s is what |h|^2 varies by, beyond what a Gaussian with h's moments would.`,
  (inputs: Moments & GaussianInput): Tensor =>
    equations(
      { ...inputs, floor: VARIANCE_FLOOR },
      {
        // Every fourth power is over E |h|^2 from the start, or float32 could not hold it at every scale.
        total: 'max(sum(M2), floor)',
        share: 'M2 / total',
        mOver: 'm / total',
        M3: 'mu * share + 2 * v * (G[0] / total)',
        M4: 'mu * M3 + 3 * v * share',
        linear: 'm @ (C @ mOver - v * mOver)',
        quadratic: 'G[1] @ ((C * (C / total)) @ G[1]) - (v * G[1]) @ (v * G[1] / total)',
        actual: '4 * linear + 2 * quadratic + sum(M4 - M2 * share)',
        gaussian: '4 * (m @ (S @ mOver)) + 2 * sum(S * (S / total))',
        spread: 'clip((actual - gaussian) / max(4 * (total - (m @ m) * (mOver @ m)), floor), -0.5, 0.5)',
        stripped: '(S - spread * (m ⊗ m)) / (1 + spread)',
      },
    ).stripped,
)

export default defineBlock({
  type: 'strip-amplitude',
  title: 'Strip the amplitude',
  family: 'correction',
  help: {
    summary:
      "Removes most of covariance propagation's bias, as the readout scale does, but with nothing fitted, " +
      "and for little cost. It takes the fluctuation of a layer's overall size out of the covariance. Use " +
      'it with two Mehler terms or more.',
    formula: String.raw`\nu = \frac{\operatorname{Var}\|h\|^2 - 4\, m^\top S m - 2 \|S\|_F^2}{4 \left((\mathbb E \|h\|^2)^2 - \|m\|^4\right)}, \qquad S \leftarrow \frac{S - \nu\, m m^\top}{1 + \nu}`,
    assumptions: 'The network is homogeneous, so an independent amplitude of mean 1 cannot move any mean.',
    cost: 'About 10 n² a layer.',
    source: 'Whetstone. PranavViswanath separates a scale in a similar way.',
  },
  parameters: {},
  inputs: { after: 'propagationStep?' },
  outputs: { steps: 'propagationStep' },
  body: ({ after = [] }) => ({
    steps: [...after, { adjust: ({ m, S }, input) => ({ m, S: stripAmplitude({ m, S, ...input }) }) }],
  }),
})
