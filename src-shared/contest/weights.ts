import { Generator } from '../random/generator'
import { type Mlp, streamOf } from './seeds'

/**
 * The harness's He-initialised weights, bit for bit: one `[in][out]` matrix a layer. They are written over
 * `spare` ones of the same size, where there are any.
 */
export function generateWeights(
  { width, depth, source }: Mlp,
  spare: readonly Float32Array[] = [],
): Float32Array[] {
  const generator = Generator.fromSeed(streamOf(source, 'weights'))
  const layers = Array.from({ length: depth }, (_, layer) =>
    spare[layer]?.length === width * width ? spare[layer] : new Float32Array(width * width),
  )
  for (const weights of layers) generator.fillScaled(weights, Math.sqrt(2 / width))
  return layers
}
