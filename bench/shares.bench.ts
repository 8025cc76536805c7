// Whether explain's shares, swaps and intervals are right, where the answer is known.
import type { Input } from '#shared/api'
import type { Explanation } from '#shared/api/explanation'
import { mean, sum } from '#shared/contest/statistics'
import { presetNamed } from '#shared/pipeline/presets/index'
import { Generator } from '#shared/random/generator'
import { openEngine, type Engine } from '../src-main/api/engine'
import { ratioOfSums } from '../src-main/experiments/explain/shares'
import { newHome } from './commands'
import { report } from './measure'

// A home gives the most precise truth that it has, so there is one for each precision.
const [coarse, fine] = [newHome(), newHome()].map((home) => openEngine({ home }))
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`

interface Trial extends Omit<Input<'startExplain'>, 'pipeline' | 'suite'> {
  width: number
  depth: number
  count: number
  skip?: number
}

function explain(
  engine: Engine,
  preset: string,
  { width, depth, count, skip, ...more }: Trial,
): Promise<Explanation> {
  const suite = { round: { width, depth }, mlps: { kind: 'seed', seed: '7', count, skip } } as const
  return engine.finish(engine.call('startExplain', { pipeline: presetNamed(preset), suite, ...more }))
}

const partsOf = ({ layers }: Explanation): number[] => layers.map((layer) => layer!.mse)

const noise = []
for (const [width, depth, count] of [
  [256, 8, 64],
  [256, 24, 48],
]) {
  const known = partsOf(
    await explain(fine, 'warmup-best', { width, depth, count, truth: { samples: 500_000 } }),
  )
  for (const kind of ['fast', 'official'] as const) {
    const found = await explain(coarse, 'warmup-best', {
      width,
      depth,
      count,
      truth: { kind, samples: 4000 },
    })
    const misses = partsOf(found).map((part, layer) => (part - known[layer]) / found.noiseFloor)
    noise.push({
      ...{ shape: `${width}×${depth}`, truth: kind, 'floor over error': found.noiseFloor / sum(known) },
      'worst layer, as a share of the floor': percent(Math.max(...misses.map(Math.abs))),
      all: percent(sum(misses)),
    })
  }
}
report("Each layer's part with coarse truth, less that with fine truth", noise)

const coverage = []
const generator = Generator.fromSeed(1)
for (const [preset, samples] of [
  ['covariance', 20_000],
  ['warmup-best', 20_000],
  ['monte-carlo', 20_000],
] as const) {
  const pool: number[][] = []
  for (let skip = 0; skip < 300; skip++)
    pool.push(
      partsOf(await explain(coarse, preset, { width: 96, depth: 8, count: 1, skip, truth: { samples } })),
    )
  const shareOf = (mlps: number[][], layer: number): ReturnType<typeof ratioOfSums> =>
    ratioOfSums(
      mlps.map((parts) => parts[layer]),
      mlps.map(sum),
    )
  const known = pool[0].map((_, layer) => shareOf(pool, layer).ratio)
  const covered = (count: number): string => {
    const hits = Array.from({ length: 2000 }, () => {
      const mlps = Array.from({ length: count }, () => pool[generator.permutation(pool.length)[0]])
      return known.flatMap((share, layer) => {
        const { interval } = shareOf(mlps, layer)
        return interval ? Number(interval[0] <= share && share <= interval[1]) : []
      })
    })
    return percent(mean(hits.flat()))
  }
  coverage.push({ preset, '3 MLPs': covered(3), '8 MLPs': covered(8), '32 MLPs': covered(32) })
}
report("How often a share's interval holds the share of all 300 MLPs, at 96×8", coverage)

// Layer 1 of exact-pairs is exact, so each of these ratios is 1.
const swap = ['mean', 'preVariance', 'covariance', 'mean+covariance']
const trial = { width: 48, depth: 6, count: 8, swap, layers: '1', samples: 4096, truth: { samples: 20_000 } }
const suites: Explanation[] = []
for (let skip = 0; skip < 800; skip += 8)
  suites.push(await explain(coarse, 'exact-pairs', { ...trial, skip }))
report(
  'Swaps that change nothing, on 100 suites of 8 MLPs at 48×6',
  swap.map((value, row) => {
    const cells = suites.map(({ swaps }) => swaps!.cells.filter(({ layer }) => layer === 1)[row])
    return {
      value,
      'noise over error': mean(cells.map((cell) => cell.noise)),
      'mean ratio': mean(cells.map(({ ratio }) => ratio!)).toFixed(3),
      'interval holds 1': percent(
        mean(cells.map(({ interval }) => Number(interval![0] <= 1 && 1 <= interval![1]))),
      ),
    }
  }),
)

for (const engine of [coarse, fine]) engine.close()
