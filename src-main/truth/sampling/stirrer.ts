/**
 * Further rotations of a matrix that one uniformly random rotation has turned, at a tenth of its cost. A point
 * gets random signs, and then a Hadamard transform and random signs a few times over. After the first signs all
 * points have one law, and after the rotation that law is uniform, so there is no bias. Two stirs share a variance
 * of about dimension⁻³, which each transform divides by about dimension²: far under float32's rounding.
 */
import type { Generator } from '#shared/random/generator'
import { hadamardText, transform, type HadamardKernels } from './hadamard'
import { roundedUp, scratchFor } from './scratch'

const transforms = 2
const openScratch = scratchFor<HadamardKernels>(hadamardText('f32x4'))

/** The matrix is `[dimension][width]`. */
export function stirrerOf(matrix: Float32Array, width: number): (generator: Generator) => Float32Array {
  const dimension = matrix.length / width
  const pitch = roundedUp(width, 4)
  const rowBytes = 4 * pitch
  const { kernels, bytes, at } = openScratch({ given: dimension * rowBytes, stirred: dimension * rowBytes })
  const copyRows = (to: Float32Array, from: Float32Array): Float32Array => {
    for (let row = 0; row < dimension; row++) {
      const start = (row * from.length) / dimension
      to.set(from.subarray(start, start + width), (row * to.length) / dimension)
    }
    return to
  }
  copyRows(new Float32Array(bytes, at.given, dimension * pitch), matrix)
  return (generator) => {
    const signs = (size: number): Float64Array =>
      generator.standardNormal(dimension, 'float64').map((draw) => (draw < 0 ? -size : size))
    for (let round = 0; round < transforms; round++) {
      const from = round === 0 ? at.given : at.stirred
      transform(kernels, { to: at.stirred, from, rowBytes }, signs(dimension ** -0.5))
    }
    signs(1).forEach((sign, row) => {
      const start = at.stirred + row * rowBytes
      kernels.scale(start, start, rowBytes, sign)
    })
    return copyRows(new Float32Array(matrix.length), new Float32Array(bytes, at.stirred, dimension * pitch))
  }
}
