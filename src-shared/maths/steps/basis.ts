/** How a block holds a layer: in which neuron order, at which scale, and for which input. */
import { argsort, concatenate, reshape, take, zeros, type Tensor, type Value } from '../../array'
import { sizeOf } from '../../array/program'
import { meanRadius } from '../gaussian'

export interface Basis {
  /** The neuron at each place. A block that prunes holds only the first places. */
  order?: Tensor
  /** What it has multiplied the neurons by: one factor for all, or one for each place. */
  gauge?: Value
  /** The input is uniform on the sphere of this dimension, with radius √dimension, and not Gaussian. */
  sphere?: number
}

export function restored(x: Tensor, axis: number, width: number, { order }: Basis): Tensor {
  const skipped = width - x.shape[axis]
  const whole = skipped ? concatenate([x, padding(x, axis, skipped)], axis) : x
  return order ? take(whole, argsort(order), axis) : whole
}

function padding({ shape }: Tensor, axis: number, length: number): Tensor {
  const wanted = shape.with(axis, length)
  return reshape(zeros([sizeOf(wanted)]), wanted)
}

export const arranged = (x: Tensor, axis: number, { order }: Basis): Tensor =>
  order ? take(x, order, axis) : x

/**
 * A Gaussian input is one on the sphere times an independent radius R, with E R² = 1. The network is homogeneous,
 * so R multiplies every neuron. With δ = R - E R, these are the moments that a neuron's cumulants then take on.
 */
export function radialMoments(dimension?: number): Record<RadialMoment, number> {
  const R1 = dimension ? meanRadius(dimension) / Math.sqrt(dimension) : 1
  const [R3, R4] = dimension ? [(R1 * (dimension + 1)) / dimension, (dimension + 2) / dimension] : [1, 1]
  return {
    ...{ R1, R3, R4 },
    d2: 1 - R1 ** 2,
    d3: R3 - 3 * R1 + 2 * R1 ** 3,
    d4: R4 - 4 * R1 * R3 + 6 * R1 ** 2 - 3 * R1 ** 4,
    R2d: R3 - R1,
    R3d: R4 - R1 * R3,
    R2d2: R4 - 2 * R1 * R3 + R1 ** 2,
  }
}
type RadialMoment = 'R1' | 'R3' | 'R4' | 'd2' | 'd3' | 'd4' | 'R2d' | 'R3d' | 'R2d2'
