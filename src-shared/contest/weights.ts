import { Generator } from '../random/generator'
import { type Mlp, streamOf } from './seeds'

/** A function of its own, since the loop is three times as slow inside a closure. */
function scaleInto(weights: Float32Array, start: number, draws: Float64Array, scale: number): void {
  for (let at = 0; at < draws.length; at++) weights[start + at] = draws[at] * scale
}

/** The harness's He-initialised weights, bit for bit: one `[in][out]` matrix a layer. */
export function generateWeights({ width, depth, source }: Mlp): Float32Array[] {
  const generator = Generator.fromSeed(streamOf(source, 'weights'))
  const scale = Math.sqrt(2 / width)
  const draws = new Float64Array(width)
  return Array.from({ length: depth }, () => {
    const weights = new Float32Array(width * width)
    for (let row = 0; row < width; row++) {
      generator.fillNormal(draws)
      scaleInto(weights, row * width, draws, scale)
    }
    return weights
  })
}
