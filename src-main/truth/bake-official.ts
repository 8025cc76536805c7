/** Plain sampling with the harness's own draws. They come from one stream, so each piece waits for the last. */
import { mlpKey, streamOf, type Mlp } from '#shared/contest/seeds'
import { truthGroupCount, type Truth } from '#shared/contest/truth'
import { Generator, type GeneratorState } from '#shared/random/generator'
import type { Store } from '../store/store'
import type { Baker } from './baker'
import { addInto, meanOf, meanSquareOf, rowsOf } from './sampling/vectors'
import { loadState, saveState } from './storage'

export interface PlainTally {
  samples: number
  generator: GeneratorState
  sums: Float64Array
  /** For each layer, the sum of squares, averaged over the neurons. */
  squares: number[]
  groups: Float64Array
}

/** A few seconds of one core, and a multiple of the number of groups. */
function samplesInPiece({ width, depth }: Mlp): number {
  return 2048 * Math.min(256, Math.ceil(2 ** 27 / (width ** 2 * depth)))
}

export function officialKey(mlp: Mlp, samples: number): string {
  return `${mlpKey(mlp)}/official/${samples}`
}

export function officialSamplesLeft(store: Store, mlp: Mlp, samples: number): number {
  return samples - (loadState<PlainTally>(store, officialKey(mlp, samples))?.samples ?? 0)
}

export function storedOfficial(store: Store, mlp: Mlp, samples: number): Truth | undefined {
  const tally = loadState<PlainTally>(store, officialKey(mlp, samples))
  return tally?.samples === samples ? officialTruthOf(tally, true) : undefined
}

export async function bakeOfficial(baker: Baker, mlp: Mlp, samples: number): Promise<Truth> {
  const { store, runner, backend, signal } = baker
  const { width, depth } = mlp
  const tally = loadState<PlainTally>(store, officialKey(mlp, samples)) ?? {
    samples: 0,
    generator: Generator.fromSeed(streamOf(mlp.source, 'samples')).state,
    sums: new Float64Array(depth * width),
    squares: new Array<number>(depth).fill(0),
    groups: new Float64Array(truthGroupCount * width),
  }
  while (tally.samples < samples) {
    baker.report(mlp, tally.samples, samples - tally.samples)
    const count = Math.min(samplesInPiece(mlp), samples - tally.samples)
    const options = { signal, affinity: mlpKey(mlp), threads: baker.share() }
    const piece = await runner.run(
      'truthOfficial',
      { mlp, backend, generator: tally.generator, samples: count },
      options,
    )
    addInto(tally.sums, piece.sums)
    addInto(tally.groups, piece.groups)
    rowsOf(piece.squares, width).forEach((squares, layer) => (tally.squares[layer] += meanOf(squares)))
    tally.generator = piece.generator
    tally.samples += count
    saveState(store, officialKey(mlp, samples), tally)
  }
  return officialTruthOf(tally, false)
}

export function officialTruthOf({ samples, sums, squares, groups }: PlainTally, reused: boolean): Truth {
  const width = groups.length / truthGroupCount
  const means = sums.map((sum) => sum / samples)
  const variances = rowsOf(means, width).map((row, layer) =>
    Math.max(0, squares[layer] / samples - meanSquareOf(row)),
  )
  return {
    means,
    noiseFloors: variances.map((variance) => variance / samples),
    groups: rowsOf(groups, width).map((row, group) =>
      row.map((sum) => sum / Math.ceil((samples - group) / truthGroupCount)),
    ),
    finalVariance: variances.at(-1)!,
    variances,
    samples,
    reused,
  }
}
