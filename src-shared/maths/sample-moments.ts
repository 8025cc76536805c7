import { formula, routine, slice, type Tensor } from '../array'

export const varianceOfMean = routine(
  'varianceOfMean',
  "The variance of each neuron's sample mean. A mirrored pair counts as one draw.",
  ({ h, mean, mirrored }: { h: Tensor; mean: Tensor; mirrored: boolean }) => {
    if (!mirrored) return formula('cs((h - mean)^2) / (N * (N - 1))', { h, mean, N: h.shape[0] })
    const N = h.shape[0] / 2
    const halves = { first: slice(h, 0, 0, N), second: slice(h, 0, N) }
    return formula('cs((first + second - 2 * mean)^2) / (4 * N * (N - 1))', { ...halves, mean, N })
  },
)

export const sampleCovariance = routine(
  'sampleCovariance',
  'The covariance of the rows about a given mean.',
  ({ h, mean }: { h: Tensor; mean: Tensor }) => formula('gram(h - mean) / N', { h, mean, N: h.shape[0] }),
)
