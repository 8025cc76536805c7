/** The one object that every card, chart, table, verdict and kill test of a comparison reads. */
import { onOneBasis, type Basis, type Contender, type Side, type TimeChoice } from './basis'
import { killTests, type KillTest } from './kill-tests'
import { pairSides, type Pairing } from './pairing'
import type { Round } from './rounds'
import { headlineOf, summarise } from './score'
import type { Headline, Score } from './score-types'
import { failuresOf } from './verdict'

export interface Entrant extends Contender, Headline {
  id: number
  round: Round
  score: Score
  mlpCount: number
  fitted: boolean
}

export interface Compared<Each extends Entrant> {
  basis: Basis
  /** With their figures on the basis, which need not be those that they were stored with. The baseline is first. */
  runs: Each[]
  /** Each other run against the baseline. */
  pairings: (Pairing & { runId: number })[]
  /** The challenger with the lowest score. */
  leaderId: number
  /** Its verdict, after any other challenger's failures. */
  verdict: string
  killTests: KillTest[]
}

/** A run with the figures of its side. */
export function restated<Each extends Entrant>(run: Each, { mlps }: Side): Each {
  const score = summarise(run.round, mlps, run.score.random)
  return {
    ...run,
    ...headlineOf(score),
    score,
    mlpCount: mlps.length,
    fitted: mlps.some((mlp) => mlp.fitted),
  }
}

/** For two runs or more, of one round. Null if no MLP is in all of them. */
export function compare<Each extends Entrant>(
  given: readonly Each[],
  time?: TimeChoice,
): Compared<Each> | null {
  const view = onOneBasis(given, time)
  if (!view) return null
  const { basis, sides } = view
  const runs = given.map((run, at) => restated(run, sides[at]))
  // With several challengers, the 5% chance of a false verdict is shared among them.
  const judge = (first: number, second: number): Pairing =>
    pairSides(sides[first], sides[second], 0.05 / (runs.length - 1))
  const pairings = runs.slice(1).map(({ id }, at) => ({ runId: id, ...judge(0, at + 1) }))
  const leader = runs.slice(1).reduce((best, run) => (run.correctedScore < best.correctedScore ? run : best))
  const failing = given.slice(1).filter(({ id, failedMlps }) => id !== leader.id && failedMlps > 0)
  const { verdict } = pairings.find(({ runId }) => runId === leader.id)!
  return {
    ...{ basis, runs, pairings },
    leaderId: leader.id,
    verdict: [...failing.map(failuresOf), verdict].join(' '),
    killTests: killTests(runs, judge),
  }
}
