// Ground truth without worker processes, and the means that are known exactly.
import type { Shape } from '#shared/contest/rounds'
import type { Truth } from '#shared/contest/truth'
import type { Sampler } from '../src-main/truth/sampling/sampler'
import { emptyTally, piecesOf, truthOf, withWave, type Tally, type Wave } from '../src-main/truth/tally'

export async function withSampledWave(
  sampler: Sampler,
  shape: Shape,
  tally: Tally,
  wave: Wave,
): Promise<Tally> {
  const results: Float32Array[] = []
  for (const piece of piecesOf(shape, wave)) results.push(await sampler.sample(piece))
  return withWave(shape, tally, wave, results)
}

export async function truthOfWave(sampler: Sampler, shape: Shape, wave: Wave): Promise<Truth> {
  return truthOf(
    await withSampledWave(sampler, shape, emptyTally(shape, sampler.pilot.variances), wave),
    false,
  )
}

/** σ / √(2π) for each neuron. */
export function firstLayerMeans(matrix: Float32Array): number[] {
  const width = Math.sqrt(matrix.length)
  const squares = new Array<number>(width).fill(0)
  matrix.forEach((weight, at) => (squares[at % width] += weight * weight))
  return squares.map((variance) => Math.sqrt(variance / (2 * Math.PI)))
}

/** A layer's squared gap from the exact means, over the floor that the truth states. About 1 without bias. */
export function gapOverFloor({ means, noiseFloors }: Truth, layer: number, exact: readonly number[]): number {
  const gaps = exact.map((mean, neuron) => (mean - means[layer * exact.length + neuron]) ** 2)
  return gaps.reduce((total, gap) => total + gap) / exact.length / noiseFloors[layer]
}
