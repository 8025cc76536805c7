/** Point sets made of Walsh-Hadamard bases, applied to a matrix without being formed. */
import {
  concatenate,
  equations,
  expand,
  formula,
  loop,
  named,
  reshape,
  routine,
  slice,
  transpose,
  zeros,
  type Tensor,
} from '../array'
import { meanRadius } from './gaussian'

export const walshHadamard = routine(
  'walshHadamard',
  "The unnormalised Walsh-Hadamard transform along the first axis, in Sylvester's order.",
  ({ x }: { x: Tensor }) => {
    const [length] = x.shape
    loop('stage', 0, Math.log2(length), () => {
      const halves = named({ even: slice(x, 0, 0, length, 2), odd: slice(x, 0, 1, length, 2) })
      const join = (top: Tensor, bottom: Tensor): Tensor => concatenate([top, bottom])
      x = equations({ ...halves, join }, { x: 'join(even + odd, even - odd)' }).x
    })
    return x
  },
)

/** Appends rows of zeros. A Gaussian in more dimensions, with the extra ones ignored, is the same Gaussian. */
export function padRows(matrix: Tensor, rows: number): Tensor {
  const [height, width] = matrix.shape
  return height === rows ? matrix : concatenate([matrix, zeros([rows - height, width])])
}

/** What the points of `basesTimes` have in common. */
export const designTraits = (
  dimension: number,
): { mirrored: true; isFast: true; meanSquare: number; sphere: number } => ({
  mirrored: true,
  isFast: true,
  meanSquare: meanRadius(dimension) ** 2 / dimension,
  sphere: dimension,
})

/** `signs` is [bases][dimension], and `W` has as many rows as that dimension. */
export const basesTimes = routine(
  'basesTimes',
  'The rows of each sign-flipped Hadamard basis, and the axes, at the mean Gaussian radius, times W.',
  ({ signs, W }: { signs: Tensor; W: Tensor }) => {
    const [bases, dimension] = signs.shape
    const radius = meanRadius(dimension)
    const { flipped } = equations(
      { signs: transpose(signs), W: expand(W, 1), radius, dimension },
      { flipped: '(signs * (radius / sqrt(dimension)))↓ * W' },
    )
    const rows = reshape(walshHadamard({ x: flipped }), [dimension * bases, W.shape[1]])
    return concatenate([rows, formula('radius * W', { radius, W })])
  },
)
