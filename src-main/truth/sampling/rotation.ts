/**
 * A uniformly random rotation of the inputs, folded into the first weight matrix. It is a product of
 * reflections, of which the k-th takes axis k to a random direction among the axes from k on (Stewart
 * 1980). They are applied a block at a time, as I − Vᵀ S⁻¹ V with S = I/2 + the upper part of V Vᵀ.
 * Only the first `width` rows of the matrix are not zero, so the later reflections would leave it as it is.
 */
import { add, constant, eye, matmul, multiply, slice, solve, subtract, transpose } from '#shared/array/index'
import type { Generator } from '#shared/random/generator'
import type { Backend } from '../../backends/backend'
import { prepareFunction } from './runnable'

const largestBlock = 64

export interface Rotator {
  /** R · matrix, for a `[dimension][width]` matrix whose rows from `width` on are zero, and a fresh R. */
  rotate(matrix: Float32Array, generator: Generator): Promise<Float32Array>
  dispose(): Promise<void>
}

export async function prepareRotator(backend: Backend, dimension: number, width: number): Promise<Rotator> {
  const blockSize = Math.min(largestBlock, width)
  const count = blockSize * Math.ceil(width / blockSize)
  const inputs = { mirrors: [count, dimension], matrix: [dimension, width] }
  const reflect = await prepareFunction(backend, { width: 1, depth: 1 }, inputs, ({ mirrors, matrix }) => {
    const isUpper = (at: number): number => Number(at % blockSize > Math.floor(at / blockSize))
    const upper = constant(
      Array.from({ length: blockSize ** 2 }, (_, at) => isUpper(at)),
      [blockSize, blockSize],
    )
    const blocks = Array.from({ length: count / blockSize }, (_, block) => {
      const V = slice(mirrors, 0, block * blockSize, (block + 1) * blockSize)
      const S = add(multiply(matmul(V, transpose(V)), upper), multiply(eye(blockSize), 0.5))
      return { V, inverse: solve(S, eye(blockSize)) }
    })
    const rotated = blocks.reduceRight(
      (M, { V, inverse }) => subtract(M, matmul(transpose(V), matmul(inverse, matmul(V, M)))),
      matrix,
    )
    return { rotated }
  })
  return {
    async rotate(matrix, generator) {
      const { rotated } = await reflect.run([new Float32Array(1)], {
        matrix,
        mirrors: drawMirrors(count, dimension, generator),
      })
      return rotated instanceof Float32Array ? rotated : Float32Array.from(rotated)
    },
    dispose: reflect.dispose,
  }
}

/** Row k is the unit normal of the k-th mirror, or zero where the direction drawn is axis k itself. */
function drawMirrors(count: number, dimension: number, generator: Generator): Float32Array {
  const mirrors = new Float32Array(count * dimension)
  for (let axis = 0; axis < count; axis++) {
    const direction = generator.standardNormal(dimension - axis, 'float64')
    direction[0] -= lengthOf(direction)
    const scale = 1 / (lengthOf(direction) || 1)
    for (let at = 0; at < direction.length; at++) mirrors[axis * (dimension + 1) + at] = direction[at] * scale
  }
  return mirrors
}

function lengthOf(vector: Float64Array): number {
  let squares = 0
  for (let at = 0; at < vector.length; at++) squares += vector[at] * vector[at]
  return Math.sqrt(squares)
}
