/** Is the challenger better than the baseline? */
import { formatCount, formatFactor, formatInterval } from '../format'
import { correctedScoreOf } from './mlp-score'
import { testRatio } from './ratio'
import { scoreInterval } from './score-interval'
import type { Interval, MlpScore, Score } from './score-types'
import { maxMlpsInSuite } from './seeds'
import { mean } from './statistics'

/** A challenger against a baseline, on the MLPs that they share. */
export interface Pairing {
  /** The challenger's corrected score over the baseline's: below 1, it is better. Null if either is not positive. */
  ratio: number | null
  /** Also covers the variation between MLPs. Null where it has no bound. */
  interval: Interval | null
  outcome: 'better' | 'worse' | 'same' | 'too-close' | 'unresolved'
  /** One sentence. */
  verdict: string
  /** For "too-close": about how many more MLPs would decide, if the ratio holds. */
  moreMlps: number | null
  mlps: { name: string; baseline: number; challenger: number }[]
}

export interface Contender {
  name: string
  score: Pick<Score, 'mlps' | 'random'>
}

/** The MLPs that both were scored on, in the baseline's order. */
export function sharedMlps(baseline: Contender, challenger: Contender): [MlpScore[], MlpScore[]] {
  const byKey = new Map(challenger.score.mlps.map((mlp) => [mlp.key, mlp]))
  const shared = baseline.score.mlps.filter((mlp) => byKey.has(mlp.key))
  return [shared, shared.map((mlp) => byKey.get(mlp.key)!)]
}

/** Enough, to two digits, for an 80% chance of a verdict if the gap is what it seems. */
function mlpsToDecide(count: number, distance: number): number | null {
  if (count === 1) return 2
  const needed = count * (2.8 / distance) ** 2
  return needed <= maxMlpsInSuite ? Number(Math.max(2, Math.ceil(needed - count)).toPrecision(2)) : null
}

function verdictOf(pairing: Omit<Pairing, 'verdict'>, baseline: string, challenger: string): string {
  const { ratio, interval, outcome, moreMlps, mlps } = pairing
  const flip = ratio !== null && ratio < 1
  const upright = interval && ((flip ? [1 / interval[1], 1 / interval[0]] : interval) as Interval)
  const range = !upright
    ? ''
    : Number.isFinite(upright[1])
      ? `, 95% interval ${formatInterval(upright, formatFactor)}`
      : `, 95% interval from ${formatFactor(upright[0])} up`
  const gap =
    ratio && `${formatFactor(flip ? 1 / ratio : ratio)}× ${flip ? 'better' : 'worse'} than ${baseline}`
  const on = `on ${formatCount(mlps.length, 'MLP')}`
  switch (outcome) {
    case 'same':
      return `${challenger} and ${baseline} score the same ${on}.`
    case 'better':
    case 'worse':
      return gap
        ? `${challenger} is ${gap}${range}, ${on}.`
        : `${challenger} is ${outcome} than ${baseline} ${on}, by a factor that this truth cannot measure.`
    case 'unresolved':
      return `Too close to call: the errors are below what this truth resolves, so more truth samples would decide.`
    case 'too-close': {
      const remedy =
        mlps.length === 1
          ? 'one MLP cannot decide, so score at least 2 more'
          : moreMlps
            ? `about ${formatCount(moreMlps, 'more MLP')} would decide`
            : 'any gap is too small for more MLPs to find'
      return `Too close to call: ${remedy}${gap ? ` (${challenger} looks ${gap}${range}, ${on})` : ''}.`
    }
  }
}

/** Null if they share no MLP. `alpha` is the chance of naming a winner where there is none. */
export function pair(baseline: Contender, challenger: Contender, alpha = 0.05): Pairing | null {
  const sides = sharedMlps(baseline, challenger)
  if (sides[0].length === 0) return null
  const [before, after] = sides.map((mlps) => mlps.map(correctedScoreOf))
  const [repeats, otherRepeats] = sides.map((mlps) => Math.max(...mlps.map((mlp) => mlp.drawMse.length)))
  const drawAlike = baseline.score.random && challenger.score.random && repeats === otherRepeats
  const { interval, sign, distance } = testRatio(before, after, alpha, drawAlike)
  const isSame = before.every((score, index) => Math.abs(score - after[index]) <= 1e-9 * Math.abs(score))
  const isResolved = sides.some((mlps) => scoreInterval(mlps, false).resolved)
  const undecided = isResolved ? 'too-close' : 'unresolved'
  const outcome = isSame ? 'same' : sign < 0 ? 'better' : sign > 0 ? 'worse' : undecided
  const pairing = {
    ratio: isSame ? 1 : mean(before) > 0 && mean(after) > 0 ? mean(after) / mean(before) : null,
    interval: isSame ? [1, 1] : interval,
    outcome,
    moreMlps: outcome === 'too-close' ? mlpsToDecide(before.length, distance) : null,
    mlps: sides[0].map(({ name }, index) => ({ name, baseline: before[index], challenger: after[index] })),
  } satisfies Omit<Pairing, 'verdict'>
  return { ...pairing, verdict: verdictOf(pairing, baseline.name, challenger.name) }
}
