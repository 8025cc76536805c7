import { Generator } from '../random/generator'
import { type Mlp, streamOf } from './seeds'

/** The harness's He-initialised weights, bit for bit: one `[in][out]` matrix a layer. */
export function generateWeights({ width, depth, source }: Mlp): Float32Array[] {
  const generator = Generator.fromSeed(streamOf(source, 'weights'))
  const scale = Math.sqrt(2 / width)
  const draws = new Float64Array(width)
  return Array.from({ length: depth }, () => {
    const weights = new Float32Array(width * width)
    for (let row = 0; row < width; row++) {
      generator.fillNormal(draws)
      for (let column = 0; column < width; column++) weights[row * width + column] = draws[column] * scale
    }
    return weights
  })
}
