/** Scores designs on a suite. */
import type { Conditions } from '#shared/api/runs'
import { limitFailure, scoreMlp } from '#shared/contest/mlp-score'
import { summarise } from '#shared/contest/score'
import type { MlpScore, Notice, Score } from '#shared/contest/score-types'
import { mlpKey } from '#shared/contest/seeds'
import { formatCount } from '#shared/format'
import { wasFittedOn } from '#shared/pipeline/fit-records'
import type { Design } from '../runtime/design'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import type { Member } from '#shared/contest/member'
import { PythonTally } from './python/tally'
import { withTruth } from './suites'
import type { Evaluator } from '../runtime/evaluation/evaluator'
import { drawsOf, predictAll, type Outcome, type Readings } from '../runtime/evaluation/predict'
import { processBytes } from '../runtime/evaluation/resources'

export interface Trial {
  evaluator: Evaluator
  members: readonly Member[]
  conditions: Omit<Conditions, 'suite'>
  urgent?: boolean
  /** The suite's. */
  notice?: string
}

/** Of the MLPs so far: those whose truth was at hand, and those whose dataset's was passed over. */
interface TruthCounts {
  reused: number
  replaced: number
}

function scoreOf(
  { round, random }: Design,
  mlps: MlpScore[],
  python: PythonTally,
  { notice }: Trial,
  { reused, replaced }: TruthCounts,
): Score {
  const score = summarise(round, mlps, random || python.isRandom)
  const notices: Notice[] = notice ? [{ kind: 'dataset', message: notice }] : []
  if (replaced > 0)
    notices.push({
      kind: 'dataset',
      message: `For ${formatCount(replaced, 'MLP')}, the truth baked here is more precise than the dataset's, and is used instead. For the figures of \`whest run\`, choose official truth.`,
    })
  if (reused > 0)
    notices.push({
      kind: 'truth-reused',
      message: `Reused the stored ground truth of ${formatCount(reused, 'MLP')}.`,
    })
  return { ...score, notices: [...score.notices, ...python.notices(mlps), ...notices] }
}

/** One score for each design. The partial result is the first design's, over the MLPs finished so far. */
export async function scoreAll(
  services: Services,
  designs: readonly Design[],
  trial: Trial,
  watcher: Watcher<Score>,
): Promise<Score[]> {
  if (designs.length === 0) return []
  const { evaluator, members, conditions, urgent } = trial
  const failures = designs.map(({ tracedBill, round }) => limitFailure(tracedBill, round))
  const runnable = [...designs.keys()].filter((place) => !failures[place])
  // Refuse what cannot run before spending time on truth.
  for (const place of runnable) processBytes(designs[place].program)
  const scores = designs.map((): MlpScore[] => [])
  const tallies = designs.map((design) => new PythonTally(design))
  const wasFitted = designs.map(({ pipeline }) => wasFittedOn(pipeline))
  const counts: TruthCounts = { reused: 0, replaced: 0 }

  for await (const { mlps, truths, among } of withTruth(services, members, conditions, watcher)) {
    counts.reused += truths.filter((truth) => truth.reused).length
    counts.replaced += truths.filter((truth) => truth.replacesOwn).length
    const take = (outcome: Outcome, index: number, place: number, readings: Readings = []): void => {
      const { mlp, name } = members[among.first + index]
      const { python, ...billed } = tallies[place].add(outcome, readings)
      const fitted = wasFitted[place](mlp)
      scores[place][among.first + index] = {
        ...scoreMlp({ key: mlpKey(mlp), name, ...billed }, truths[index]),
        ...(python && { python }),
        ...(fitted && { fitted }),
      }
      if (place === 0)
        watcher.partial?.(() => scoreOf(designs[0], scores[0].filter(Boolean), tallies[0], trial, counts))
    }
    failures.forEach((failure, place) => failure && mlps.forEach((_, index) => take(failure, index, place)))
    const batch = {
      ...{ evaluator, urgent, mlps, among },
      designs: runnable.map((place) => designs[place]),
      draws: drawsOf(conditions),
    }
    await predictAll(services, batch, watcher, (outcome, index, place, readings) =>
      take(outcome, index, runnable[place], readings),
    )
  }
  return designs.map((design, place) => scoreOf(design, scores[place], tallies[place], trial, counts))
}
