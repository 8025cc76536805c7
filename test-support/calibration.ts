// Seeded trials that count how often intervals cover and comparisons decide.
import { layerMse, scoreMlp, type Reference } from '#shared/contest/mlp-score'
import { pair } from '#shared/contest/pairing'
import { resolveRound } from '#shared/contest/rounds'
import { scoreInterval } from '#shared/contest/score-interval'
import type { MlpScore } from '#shared/contest/score-types'
import { suiteMlps, type Mlp } from '#shared/contest/seeds'
import { meanRow } from '#shared/contest/spread'
import { mean } from '#shared/contest/statistics'
import type { Truth } from '#shared/contest/truth'
import { generateWeights } from '#shared/contest/weights'
import { compile } from '#shared/pipeline/compile'
import { withParameter } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { Generator } from '#shared/random/generator'
import type { Backend, Data } from '../src-main/backends/index'
import { Rig } from '../src-main/truth/sampling/rig'
import { prepareSampler } from '../src-main/truth/sampling/sampler'
import { comingWaves, emptyTally, truthOf, type Target } from '../src-main/truth/tally'
import { truthOfWave, withSampledWave } from './truth'

const bill = { flops: 1, calls: 1, effectiveCompute: 1, multiplier: 0.1 }

function scored(key: number, outcome: (Float32Array | Float64Array)[], truth: Reference): MlpScore {
  return scoreMlp({ key: String(key), name: '', bill, outcome }, truth)
}

export function uniformIndices(random: Generator, length: number, count: number): number[] {
  // The angle of a Gaussian pair is uniform.
  const draws = random.standardNormal(2 * count, 'float64')
  return Array.from({ length: count }, (_, at) =>
    Math.floor((Math.atan2(draws[at], draws[count + at]) / (2 * Math.PI) + 0.5) * length),
  )
}

/** Independent bakes of one MLP, each on rotations of its own, and each taken to one target after another. */
export async function truthBank(rig: Rig, mlp: Mlp, targets: Target[], count: number): Promise<Truth[]> {
  const sampler = await prepareSampler(rig, mlp, generateWeights(mlp), 'float32')
  const bank: Truth[] = []
  let waves = 0
  while (bank.length < count) {
    let tally = emptyTally(mlp, sampler.pilot.variances)
    for (const target of targets)
      for (let [wave] = comingWaves(mlp, tally, target); wave; [wave] = comingWaves(mlp, tally, target))
        tally = await withSampledWave(sampler, mlp, tally, { ...wave, index: waves++ })
    bank.push(truthOf(tally, false))
  }
  await sampler.dispose()
  return bank
}

/** With so many truths, their mean stands for the exact answer. */
function exactMeans(bank: Reference[]): Float64Array {
  return meanRow(bank.map(({ means }) => means))
}

function trueScore(prediction: Data, exact: Float64Array, width: number): number {
  return bill.multiplier * layerMse(prediction, exact, width).at(-1)!
}

function intervalHolds(score: number, mlps: MlpScore[], random: boolean): boolean {
  const [lower, upper] = scoreInterval(mlps, random).interval!
  return lower <= score && score <= upper
}

/** A prediction that errs as this truth does, with `errorOverFloor` times its MSE. */
function withErrorOf({ means }: Reference, exact: Float64Array, errorOverFloor: number): Float64Array {
  return exact.map((value, at) => value + Math.sqrt(errorOverFloor) * (means[at] - value))
}

/** How often the interval holds the true score of one fixed prediction for each MLP. */
export function coverageOf(banks: Reference[][], predictions: Data[]): number {
  const width = banks[0][0].groups![0].length
  const score = mean(banks.map((bank, key) => trueScore(predictions[key], exactMeans(bank), width)))
  const covered = banks[0].filter((_, trial) => {
    const mlps = banks.map((bank, key) => scored(key, [predictions[key]], bank[trial]))
    return intervalHolds(score, mlps, false)
  })
  return covered.length / banks[0].length
}

/**
 * `banks` holds many independent truths of each MLP. Their errors, scaled to `errorOverFloor`, stand
 * for an estimator's: one fixed error where `repeats` is 0, and fresh ones otherwise.
 */
export function coverage(banks: Reference[][], errorOverFloor: number, repeats: number): number {
  const trials = banks[0].length
  const width = banks[0][0].groups![0].length
  const random = Generator.fromSeed(1)
  const cases = banks.map((bank) => {
    const exact = exactMeans(bank)
    const predictions = bank.map((truth) => withErrorOf(truth, exact, errorOverFloor))
    const scores = predictions.map((prediction) => trueScore(prediction, exact, width))
    return { bank, predictions, scores, expected: mean(scores) }
  })
  let covered = 0
  for (let trial = 0; trial < trials; trial++) {
    const picks = uniformIndices(random, trials - 1, Math.max(1, repeats)).map(
      (step) => (trial + 1 + step) % trials,
    )
    const mlps = cases.map(({ bank, predictions }, key) =>
      scored(
        key,
        picks.map((pick) => predictions[pick]),
        bank[trial],
      ),
    )
    const score = mean(cases.map(({ scores, expected }) => (repeats === 0 ? scores[picks[0]] : expected)))
    if (intervalHolds(score, mlps, repeats > 0)) covered++
  }
  return covered / trials
}

/** The truths' real MSE in the last layer, over the floor that they state. */
export function realOverStatedFloor(banks: Reference[][]): number {
  const width = banks[0][0].groups![0].length
  const real = banks.flatMap((bank) => {
    const exact = exactMeans(bank)
    return bank.map(({ means }) => (layerMse(means, exact, width).at(-1)! * bank.length) / (bank.length - 1))
  })
  return mean(real) / mean(banks.flat().map(({ noiseFloors }) => noiseFloors.at(-1)!))
}

/**
 * As `coverage` of a fixed estimator, in suites of many MLPs, where a bias in the floor no longer hides in
 * the noise. Each truth of the banks stands for another MLP.
 */
export function suiteCoverage(
  banks: Reference[][],
  errorOverFloor: number,
  mlps: number,
  trials: number,
): number {
  const width = banks[0][0].groups![0].length
  const pool = banks.flatMap((bank, key) => {
    const exact = exactMeans(bank)
    return bank.map((truth, at) => {
      const prediction = withErrorOf(bank.at(at - 1)!, exact, errorOverFloor)
      return { mlp: scored(key, [prediction], truth), score: trueScore(prediction, exact, width) }
    })
  })
  const random = Generator.fromSeed(1)
  let covered = 0
  for (let trial = 0; trial < trials; trial++) {
    const suite = uniformIndices(random, pool.length, mlps).map((at) => pool[at])
    const score = mean(suite.map(({ score }) => score))
    const drawn = suite.map(({ mlp }) => mlp)
    if (intervalHolds(score, drawn, false)) covered++
  }
  return covered / trials
}

/** For each MLP of width 64, plain sampling's scores over many draws: at some number of rows, and at half as many. */
export interface Draws {
  full: MlpScore[]
  half: MlpScore[]
}

export async function sampleScores(
  backend: Backend,
  mlps: number,
  draws: number,
  depth = 8,
  suiteSeed = '7',
): Promise<Draws[]> {
  const round = resolveRound({ width: 64, depth })
  const programs = [128, 64].map((rows) =>
    compile(withParameter(presetNamed('monte-carlo'), 'points.rows', rows), round),
  )
  const prepared = await Promise.all(
    programs.map((program) => backend.prepare(program, { wanted: [program.output] })),
  )
  const rig = await Rig.prepare(backend, round)
  const all: Draws[] = []
  let seed = 0
  for (const mlp of suiteMlps(round, suiteSeed, mlps)) {
    const weights = generateWeights(mlp)
    const sampler = await prepareSampler(rig, mlp, weights, 'float32')
    const truth = await truthOfWave(sampler, mlp, { index: 0, bases: 1 })
    await sampler.dispose()
    const [full, half]: MlpScore[][] = [[], []]
    for (const [side, scores] of [full, half].entries())
      while (scores.length < draws) {
        const values = await prepared[side].run({ weights, seed: seed++ })
        scores.push(scored(all.length, [...values.values()], truth))
      }
    all.push({ full, half })
  }
  return all
}

/** Its MSE in each repeat on one MLP, from that MLP's draws in a fresh order. The first is the baseline's own. */
type Rival = (pool: { full: number[]; half: number[] }) => number[]

/** Each has the expected score of plain sampling, apart from the last. */
export const rivals = {
  itself: ({ full }) => [full[1]],
  'itself, with 4 repeats': ({ full }) => full.slice(1, 5),
  'a blend with half its luck': ({ full }) => [0.5 * full[1] + 0.5 * mean(full)],
  'a blend with a fifth of its luck': ({ full }) => [0.2 * full[1] + 0.8 * mean(full)],
  'no luck': ({ full }) => [mean(full)],
  'no luck, with a noise floor as large as the MSE': ({ full }) => [mean(full)],
  'twice as bad': ({ half }) => [half[1]],
} satisfies Record<string, Rival>

/** The share of trials that name a winner (the right one, against a worse rival), each on other MLPs and draws. */
export function verdictRate(
  all: Draws[],
  rival: keyof typeof rivals,
  mlpCount: number,
  trials: number,
): number {
  const random = Generator.fromSeed(2)
  let named = 0
  for (let trial = 0; trial < trials; trial++) {
    const sides = Array.from(random.permutation(all.length).slice(0, mlpCount), (index) => {
      const draws = all[Number(index)]
      const [like] = draws.full
      const order = Array.from(random.permutation(draws.full.length), Number)
      const [full, half] = [draws.full, draws.half].map((scores) => order.map((at) => scores[at].drawMse[0]))
      const mses = [[full[0]], rivals[rival]({ full, half })]
      const scoreOf = (drawMse: number[], floor = like.layerFloor!.at(-1)!): MlpScore => ({
        ...{ ...like, drawMse },
        ...{ layerMse: [mean(drawMse)], layerFloor: [floor] },
      })
      if (!rival.includes('noise floor')) return mses.map((drawMse) => scoreOf(drawMse))
      // The errors and the truth's noise lie along one line, which is the hardest case.
      const [noise, ...signs] = random.standardNormal(3, 'float64')
      const floor = mean(full)
      return mses.map(([mse], side) =>
        scoreOf([(Math.sign(signs[side]) * Math.sqrt(mse) - noise * Math.sqrt(floor)) ** 2], floor),
      )
    })
    const { outcome } = pair(
      { name: 'a', score: { mlps: sides.map(([mlp]) => mlp), random: true } },
      { name: 'b', score: { mlps: sides.map(([, mlp]) => mlp), random: !rival.startsWith('no luck') } },
    )!
    if (outcome === 'worse' || (outcome === 'better' && rival !== 'twice as bad')) named++
  }
  return named / trials
}
