/** `pairs` and `adjust`, which speak of a mean and a covariance, as replacements of those published values. */
import { named } from '../../array'
import { reluMoments, withSymmetricDiagonal } from '../../maths/gaussian'
import type { Layer, Step } from '../../maths/steps/step'
import type { GaussianInput, PropagationStep } from '../ports'

function gaussianInput({
  preMean: mu,
  preVariance: v,
  preCovariance: C,
  gate,
}: Layer['values']): GaussianInput {
  const { G0, G2, M2 } = reluMoments({ mu, v })
  return { mu, C, v, G: [G0, gate, G2], M2 }
}

const pairsStep = (pairs: NonNullable<PropagationStep['pairs']>): Step => ({
  replace: {
    covariance: ({ values }) =>
      withSymmetricDiagonal(named({ pairs: pairs(gaussianInput(values)) }).pairs, values.variance),
  },
})

const adjustStep = (adjust: NonNullable<PropagationStep['adjust']>): Step => ({
  replace: {
    mean: ({ values, index, state }) => {
      const { m, S } = adjust({ m: values.mean, S: values.covariance }, gaussianInput(values), index)
      state.S = S === values.covariance ? undefined : S
      return m
    },
    covariance: ({ state }) => state.S,
  },
})

export function asReplacements(steps: readonly PropagationStep[] = []): Step[] {
  const pairs = steps.findLast((step) => step.pairs)?.pairs
  const rest = steps.flatMap((step) => (step.adjust ? [step, adjustStep(step.adjust)] : [step]))
  return pairs ? [pairsStep(pairs), ...rest] : rest
}
