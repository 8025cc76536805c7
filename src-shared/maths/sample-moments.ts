import { equations, mean, routine, slice, type Tensor } from '../array'

export const sampleMoments = routine(
  'sampleMoments',
  "Each neuron's sample mean, and the variance of that mean. A mirrored pair counts as one draw.",
  ({ h, mirrored }: { h: Tensor; mirrored: boolean }) => {
    const draws = mirrored ? h.shape[0] / 2 : h.shape[0]
    const rows = mirrored ? { first: slice(h, 0, 0, draws), second: slice(h, 0, draws) } : { h }
    const average = mean(h, 0)
    const { variance } = equations(
      { ...rows, average, draws },
      {
        variance: mirrored
          ? 'cs((first + second - 2 * average)^2) / (4 * draws * (draws - 1))'
          : 'cs((h - average)^2) / (draws * (draws - 1))',
      },
    )
    return { mean: average, variance }
  },
)
