/** The rule of run until decided: look, and then double whatever shrinks the interval most for the time. */
import type { Decision } from '#shared/api/experiments'
import type { Pairing } from '#shared/contest/pairing'
import type { Conditions } from '#shared/api/runs'
import { fewestFreshMlps, type Contender } from '#shared/contest/basis'
import { miniSeeds } from '#shared/contest/mini'
import { correctedScoreOf } from '#shared/contest/mlp-score'
import { pair } from '#shared/contest/pairing'
import { drawVariance, truthVariance } from '#shared/contest/score-interval'
import type { Score } from '#shared/contest/score-types'
import { parseSeed } from '#shared/contest/seeds'
import { studentQuantile, sum, varianceOfMean } from '#shared/contest/statistics'
import { suiteLimits, type MlpChoice } from '#shared/contest/suite'
import { truthLimits } from '#shared/contest/truth'

export interface Side extends Contender {
  score: Pick<Score, 'mlps' | 'random' | 'noiseFloor'>
}

/** Where the scores come from. */
export interface Evidence<Scored extends Side> {
  mostMlps: number
  /** The baseline and the challenger. */
  score(conditions: Conditions): Promise<Scored[]>
  /** About how long `score` would take, given what it has done before. */
  secondsFor(conditions: Conditions): Promise<number>
  secondsLeft(): number
}

type Added = Decision['looks'][number]['added']

interface Step {
  added: Added
  conditions: Conditions
}

export interface Look<Scored extends Side> extends Step {
  sides: Scored[]
  pairing: Pairing
}

/**
 * These sum to 3% over any number of looks. Scores are so skewed that a small chance of error can come out
 * above its nominal size, and this keeps the real one under 5%: see `npm run bench calibration`.
 */
function alphaOfLook(look: number): number {
  return 0.03 / (look * (look + 1))
}

function withCount(mlps: MlpChoice, count: number): MlpChoice {
  if (mlps.kind !== 'list') return { ...mlps, count }
  const counted = Array.from({ length: count }, (_, index) => String(index))
  return {
    kind: 'list',
    seeds: [...new Set([...mlps.seeds.map(parseSeed), ...miniSeeds, ...counted])].slice(0, count),
  }
}

/** For each thing that could be doubled, the share of the interval's squared width that it would remove. */
function gains(scores: Side['score'][]): Record<Exclude<Added, 'start'>, number> {
  const [baseline, challenger] = scores.map(({ mlps }) => mlps.map(correctedScoreOf))
  const count = baseline.length
  const fresh = baseline.filter((_, at) => !scores.some(({ mlps }) => mlps[at].fitted)).length
  if (fresh < fewestFreshMlps) return { mlps: 1, repeats: 0, truth: 0 }
  const total = varianceOfMean(challenger.map((score, index) => score - baseline[index]))
  const halfOf = (variance: number): number => Math.min(1, variance / total) / 2
  return {
    mlps: 1 - (studentQuantile(2 * count - 1) / studentQuantile(count - 1)) ** 2 / 2,
    repeats: halfOf(sum(scores.map(({ mlps, random }) => drawVariance(mlps, random).variance))),
    truth: halfOf(sum(scores.map(({ mlps }) => truthVariance(mlps)))),
  }
}

function possibleSteps({ conditions, sides: [{ score }] }: Look<Side>, mostMlps: number): Step[] {
  const { suite, repeats, truth } = conditions
  const count = Math.min(mostMlps, Math.max(4, 2 * score.mlps.length))
  const noiseFloor = score.noiseFloor! / 2
  const steps: (Step | false)[] = [
    count > score.mlps.length && {
      added: 'mlps',
      conditions: { ...conditions, suite: { ...suite, mlps: withCount(suite.mlps, count) } },
    },
    2 * repeats <= suiteLimits.repeats && {
      added: 'repeats',
      conditions: { ...conditions, repeats: 2 * repeats },
    },
    truth.kind === 'fast' &&
      noiseFloor >= truthLimits.lowestNoiseFloor && {
        added: 'truth',
        conditions: { ...conditions, truth: { kind: 'fast', noiseFloor } },
      },
  ]
  return steps.filter((step) => step !== false)
}

async function bestStep(look: Look<Side>, evidence: Evidence<Side>): Promise<Step | undefined> {
  const gain = gains(look.sides.map(({ score }) => score))
  let best: { step: Step; rate: number } | undefined
  for (const step of possibleSteps(look, evidence.mostMlps)) {
    const share = gain[step.added as keyof typeof gain]
    // Every look spends some of the error rate, so a step that changes little is a loss even when free.
    if (!(share >= 0.1)) continue
    const seconds = await evidence.secondsFor(step.conditions)
    if (seconds <= evidence.secondsLeft() && share / seconds > (best?.rate ?? 0))
      best = { step, rate: share / seconds }
  }
  return best?.step
}

/** Ends with the first clear look, or when no step fits in the time. */
export async function* looksAt<Scored extends Side>(
  evidence: Evidence<Scored>,
  start: Conditions,
): AsyncGenerator<Look<Scored>> {
  let step: Step | undefined = { added: 'start', conditions: start }
  for (let count = 1; step; count++) {
    const sides = await evidence.score(step.conditions)
    const look: Look<Scored> = { ...step, sides, pairing: pair(sides[0], sides[1], alphaOfLook(count))! }
    yield look
    if (!['too-close', 'unresolved', 'fitted'].includes(look.pairing.outcome)) return
    step = await bestStep(look, evidence)
  }
}
