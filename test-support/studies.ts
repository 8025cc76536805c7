// Seeded trials on real scores: how often an ablation errs, and how often an exponent's interval covers.
import { pairInFamily } from '#shared/contest/family'
import { correctedMseOf } from '#shared/contest/mlp-score'
import { powerLaw } from '#shared/contest/power-law'
import type { Shape } from '#shared/contest/rounds'
import type { Score } from '#shared/contest/score-types'
import { conditionsSchema } from '#shared/api/runs'
import { builtInBlocks } from '#shared/blocks/index'
import { changesOf, withChange } from '#shared/pipeline/changes'
import type { Pipeline } from '#shared/pipeline/file'
import { Generator } from '#shared/random/generator'
import { openBench } from '../src-main/experiments/runs'
import { scoreVariants, type Scored } from '../src-main/experiments/studies/variants'
import { unwatched } from '../src-main/runtime/jobs'
import type { Services } from '../src-main/runtime/services'

export interface Pool extends Shape {
  seed: string
  count: number
  samples: number
}

/** Of the pipelines that are valid, never fail, and differ from those before them. */
export async function poolScores(
  services: Services,
  pipelines: Pipeline[],
  { seed, count, samples, ...round }: Pool,
): Promise<Score[]> {
  const conditions = {
    suite: { round, mlps: { kind: 'seed', seed, count } },
    truth: { samples, method: 'float32' },
    backend: 'cpu',
  }
  const bench = await openBench(services, conditionsSchema.parse(conditions), [], unwatched)
  const scored: Scored[] = []
  for await (const variants of scoreVariants(services, bench, pipelines, unwatched))
    scored.push(...variants.filter((variant) => typeof variant !== 'string'))
  const distinct = new Map(scored.map(({ score }) => [score.officialMse, score]))
  return [...distinct.values()].filter(({ failedMlps }) => failedMlps === 0)
}

export function withEveryChange(pipeline: Pipeline): Pipeline[] {
  const changes = changesOf(pipeline, (type) => builtInBlocks.get(type)?.declaration)
  return [pipeline, ...changes.map((change) => withChange(pipeline, change))]
}

function shareOf(
  trials: number,
  poolSize: number,
  mlpCount: number,
  holds: (picks: number[]) => boolean,
): number {
  const random = Generator.fromSeed(3)
  const draw = (): number[] => Array.from(random.permutation(poolSize).slice(0, mlpCount), Number)
  return Array.from({ length: trials }, draw).filter(holds).length / trials
}

/**
 * The share of ablations that name any winner, where there is none: each variant is scaled to the whole's mean over
 * the pool, and keeps its own skew and its correlation with the whole. A `size` of 1 shares out no error.
 */
export function familyErrorRate(
  [whole, ...variants]: Score[],
  mlpCount: number,
  trials: number,
  size = variants.length,
): number {
  return shareOf(trials, whole.mlps.length, mlpCount, (picks) => {
    const evened = ({ random, mlps, correctedScore }: Score): Pick<Score, 'mlps' | 'random'> => ({
      random,
      mlps: picks.map((at) => ({
        ...mlps[at],
        multiplier: (mlps[at].multiplier * whole.correctedScore) / correctedScore,
      })),
    })
    return variants.some((variant) =>
      ['better', 'worse'].includes(pairInFamily(evened(whole), evened(variant), size).outcome),
    )
  })
}

/** The share of intervals that hold the whole pool's exponent. */
export function exponentCoverage(
  pools: { size: number; score: Score }[],
  mlpCount: number,
  trials: number,
): number {
  const poolSize = pools[0].score.mlps.length
  const lawOn = (picks: number[]): ReturnType<typeof powerLaw> =>
    powerLaw(
      pools.map(({ size, score }) => ({ size, values: picks.map((at) => correctedMseOf(score.mlps[at])) })),
    )
  const { exponent } = lawOn([...Array(poolSize).keys()])!
  return shareOf(trials, poolSize, mlpCount, (picks) => {
    const [lower, upper] = lawOn(picks)!.interval ?? [NaN, NaN]
    return lower <= exponent && exponent <= upper
  })
}
