// Seeded trials of run until decided: the real rule, on MLPs and draws picked from a pool of real ones.
import type { Conditions } from '#shared/api/runs'
import { floorUncertainty } from '#shared/contest/mlp-score'
import type { MlpScore } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { Generator } from '#shared/random/generator'
import { looksAt, type Evidence, type Side } from '../src-main/experiments/stopping-rule'
import { uniformIndices, type Draws } from './calibration'

/**
 * An estimator's MSE on an MLP, all with the same expectation. `random` draws afresh in each repeat, `steady`
 * always scores that MLP's expectation, and `erratic` always scores one draw, so that repeats do not help it.
 * `blended` draws too, but half of its MSE is steady.
 */
export type Kind = 'random' | 'steady' | 'erratic' | 'blended'

export interface Match {
  kinds: [Kind, Kind]
  /** The truth's noise floor at the start, over the mean MSE. */
  floor: number
  /** The challenger's expected score over the baseline's. */
  ratio: number
  startMlps: number
}

/** The time limit, where one draw on one MLP takes 1, and so does its truth at the start. */
const mostWork = 1000

/** A list that is made as far as it is read, so that a later look extends what an earlier one saw. */
function lazyList<Item>(make: () => Item): (length: number) => Item[] {
  const items: Item[] = []
  return (length) => {
    while (items.length < length) items.push(make())
    return items.slice(0, length)
  }
}

function evidenceOf(
  pool: { mses: number[]; variance: number }[],
  { kinds, floor, ratio }: Match,
  random: Generator,
): Evidence<Side> {
  const normal = (): number => random.standardNormal(1, 'float64')[0]
  const pick = <Item>(items: Item[]): Item => items[uniformIndices(random, items.length, 1)[0]]
  const mlps = lazyList(() => {
    const { mses, variance } = pick(pool)
    // The error and the truth's noise lie along one line, which is the hardest case.
    const errorOf = (mse: number): number => Math.sign(normal()) * Math.sqrt(mse)
    const mseOf = (kind: Kind): number =>
      kind === 'steady' ? mean(mses) : kind === 'blended' ? (mean(mses) + pick(mses)) / 2 : pick(mses)
    const errors = kinds.map((kind) => lazyList(() => errorOf(mseOf(kind))))
    return { errors, noises: lazyList(normal), layerVariance: [variance] }
  })
  const sizeOf = ({ suite, repeats, truth }: Conditions): { count: number; waves: number; work: number } => {
    const [{ count }, waves] = [suite.mlps as { count: number }, Math.round(floor / truth.noiseFloor!)]
    return { count, waves, work: count * (repeats + waves) }
  }
  let spent = 0

  return {
    mostMlps: Infinity,
    secondsLeft: () => mostWork - spent,
    secondsFor: async (conditions) => sizeOf(conditions).work - spent,
    async score(conditions) {
      const { count, waves, work } = sizeOf(conditions)
      spent = work
      const noiseFloor = floor / waves
      const uncertainty = floorUncertainty(noiseFloor)
      return kinds.map((kind, side) => {
        const isRandom = kind === 'random' || kind === 'blended'
        const scores = mlps(count).map(({ errors, noises, layerVariance }, index) => {
          const noise = Math.sqrt(floor) * mean(noises(waves))
          const drawMse = errors[side](isRandom ? conditions.repeats : 1).map(
            (error) => (error * Math.sqrt(ratio) ** side - noise) ** 2,
          )
          const [layerMse, layerFloor] = [[mean(drawMse)], [noiseFloor]]
          return {
            key: String(index),
            drawMse,
            layerMse,
            layerFloor,
            layerVariance,
            uncertainty,
            multiplier: 1,
          } as MlpScore
        })
        return { name: kind, score: { mlps: scores, random: isRandom, noiseFloor } }
      })
    },
  }
}

/** The share of trials that name a winner (the right one, where there is one), and their mean number of looks. */
export async function decisionRate(
  all: Draws[],
  match: Match,
  trials: number,
): Promise<{ rate: number; looks: number }> {
  const mses = all.map(({ full }) => full.map(({ drawMse }) => drawMse[0]))
  const unit = mean(mses.flat())
  const pool = mses.map((draws, at) => ({
    mses: draws.map((mse) => mse / unit),
    variance: all[at].full[0].layerVariance!.at(-1)!,
  }))
  const start: Conditions = {
    suite: { round: {}, mlps: { kind: 'seed', seed: '0', count: match.startMlps } },
    truth: { kind: 'fast', noiseFloor: match.floor },
    ...{ repeats: 1, firstDraw: 0, backend: 'cpu' },
  }
  const random = Generator.fromSeed(3)
  let [named, looks] = [0, 0]
  for (let trial = 0; trial < trials; trial++)
    for await (const { pairing } of looksAt(evidenceOf(pool, match, random), start)) {
      looks++
      if (pairing.outcome === 'worse' || (pairing.outcome === 'better' && match.ratio === 1)) named++
    }
  return { rate: named / trials, looks: looks / trials }
}
