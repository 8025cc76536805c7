/** Variances below float32's range would meet the blocks' floor, and give wrong means with no sign of it. */
import type { Program } from '#shared/array/program'
import { UserError } from '#shared/errors'
import { VARIANCE_FLOOR } from '#shared/maths/gaussian'

/** A neuron's variance may be this far below its layer's mean square. */
const LEAST_MEAN_SQUARE = 1000 * VARIANCE_FLOOR

export function refuseFadingWeights({ nodes, width }: Program, weights: readonly Float32Array[]): void {
  if (!nodes.some((node) => node.op === 'scalar' && node.attributes.value === VARIANCE_FLOOR)) return
  let meanSquare = 1
  weights.forEach((W, layer) => {
    let squares = 0
    for (let at = 0; at < W.length; at++) squares += W[at] * W[at]
    meanSquare *= squares / (2 * width)
    if (meanSquare === 0 || meanSquare >= LEAST_MEAN_SQUARE) return
    throw new UserError(
      `These weights are so small that float32 cannot hold the variances of layer ${layer + 1}, which this ` +
        'pipeline needs. Multiply every layer by one factor k: the means of layer t then grow by k^t.',
    )
  })
}
