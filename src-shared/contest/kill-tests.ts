/** The Phase 1 write-up's two reasons to drop an estimator. */
import { formatCount, formatFactor, formatPercent, formatScientific } from '../format'
import { correctedScoreOf } from './mlp-score'
import type { Pairing } from './pairing'
import { truthVariance } from './score-interval'
import type { Headline, Score } from './score-types'
import { mean, studentQuantile } from './statistics'

export interface KillTest {
  runId: number
  criterion: 'worst-decile' | 'rival'
  state: 'killed' | 'survives' | 'untested'
  message: string
}

type Run = Headline & { id: number; name: string; score: Score }
type Finding = Pick<KillTest, 'state' | 'message'>

/** The write-up judges each idea on three MLPs. Here they are a run's first three. */
const localCount = 3
const fewestFresh = 10
/** A rival's multiplier may be this much larger and still count as the same cost. */
const costTolerance = 1.1

/** Killed if the worst tenth of the fresh MLPs all score at least twice as badly as the local ones. */
function worstDecile({ score }: Run): Finding {
  const scores = score.mlps.map(correctedScoreOf)
  const local = mean(scores.slice(0, localCount))
  const fresh = scores.slice(localCount).sort((a, b) => b - a)
  if (fresh.length < fewestFresh)
    return {
      state: 'untested',
      message: `It needs ${localCount + fewestFresh} MLPs: the first ${localCount} as local ones, and ${fewestFresh} fresh.`,
    }
  if (local <= 0 || !score.resolved) return { state: 'untested', message: 'It needs a more precise truth.' }
  const factor = fresh[Math.ceil(fresh.length / 10) - 1] / local
  return {
    state: factor >= 2 ? 'killed' : 'survives',
    message: `The worst decile of ${formatCount(fresh.length, 'fresh MLP')} starts at ${formatFactor(factor)}× the score on the first ${localCount}, and 2× kills.`,
  }
}

/** The pairing of the runs at two places. */
type Judge = (baseline: number, challenger: number) => Pairing

/** Killed if a rival at the same C/B, or less, is ahead by more than the truth's noise and more than luck. */
function rival(run: Run, runs: readonly Run[], judge: Judge): Finding {
  const rivals = runs.filter(
    (other) => other !== run && other.failedMlps === 0 && other.multiplier <= run.multiplier * costTolerance,
  )
  if (rivals.length === 0)
    return { state: 'untested', message: 'No other run here has the same or a lower cost.' }
  let doubt: string | undefined
  for (const other of rivals.toSorted((a, b) => a.correctedScore - b.correctedScore)) {
    const lead = run.correctedScore - other.correctedScore
    if (lead <= 0) break
    const { outcome, verdict } = judge(runs.indexOf(run), runs.indexOf(other))
    if (['fitted', 'disputed', 'failed'].includes(outcome)) doubt ??= verdict
    if (outcome !== 'better') continue
    const ahead = `${other.name}, at C/B ${formatPercent(other.utilization)}, is ahead by ${formatScientific(lead)}`
    if (run.noiseFloor === null)
      return { state: 'untested', message: `${ahead}, but the truth's noise is unknown.` }
    // Two scores against one truth are correlated, so this overstates the noise in their difference.
    const noise =
      studentQuantile(Infinity) * Math.sqrt(truthVariance(run.score.mlps) + truthVariance(other.score.mlps))
    if (lead > noise)
      return { state: 'killed', message: `${ahead}, and truth noise explains ${formatScientific(noise)}.` }
  }
  return doubt
    ? { state: 'untested', message: doubt }
    : { state: 'survives', message: 'No run here of the same or lower cost is clearly ahead.' }
}

/** `runs` are on one basis. */
export function killTests(runs: readonly Run[], judge: Judge): KillTest[] {
  return runs.flatMap((run): KillTest[] => [
    { runId: run.id, criterion: 'worst-decile', ...worstDecile(run) },
    { runId: run.id, criterion: 'rival', ...rival(run, runs, judge) },
  ])
}
