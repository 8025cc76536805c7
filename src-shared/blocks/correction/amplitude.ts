import { equations, routine, type Tensor } from '../../array'
import { defineBlock } from '../define'
import type { GaussianInput, Moments } from '../ports'

const stripAmplitude = routine(
  'stripAmplitude',
  `The covariance of g in h = s * g, where g is Gaussian and s an amplitude of mean 1.
The variance of s is what |h|^2 varies by, beyond what a Gaussian with h's moments would.`,
  (inputs: Moments & GaussianInput): Tensor =>
    equations(
      { ...inputs },
      {
        M3: 'mu * M2 + 2 * v * G[0]',
        M4: 'mu * M3 + 3 * v * M2',
        linear: 'm @ (C @ m) - v @ m^2',
        quadratic: 'G[1] @ (C^2 @ G[1]) - sum((v * G[1])^2)',
        actual: '4 * linear + 2 * quadratic + sum(M4 - M2^2)',
        gaussian: '4 * (m @ (S @ m)) + 2 * sum(S^2)',
        spread: 'clip((actual - gaussian) / max(4 * (sum(M2)^2 - (m @ m)^2), 1e-30), -0.5, 0.5)',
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
      'A step that takes the fluctuation of the overall amplitude out of the covariance. It does what the readout ' +
      'scale does, with nothing fitted. Use it with two Mehler terms or more.',
    formula: String.raw`\nu = \frac{\operatorname{Var}\|h\|^2 - 4\, m^\top S m - 2 \|S\|_F^2}{4 \left((\mathbb E \|h\|^2)^2 - \|m\|^4\right)}, \qquad S \leftarrow \frac{S - \nu\, m m^\top}{1 + \nu}`,
    assumptions: 'The network is homogeneous, so an independent amplitude of mean 1 cannot move any mean.',
    cost: 'About 9 n² a layer.',
    source: 'Whetstone. PranavViswanath separates a scale in a similar way.',
  },
  parameters: {},
  inputs: { after: 'propagationStep?' },
  outputs: { steps: 'propagationStep' },
  body: ({ after = [] }) => ({
    steps: [...after, { adjust: ({ m, S }, input) => ({ m, S: stripAmplitude({ m, S, ...input }) }) }],
  }),
})
