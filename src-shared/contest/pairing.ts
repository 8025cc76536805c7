/** Is the challenger better than the baseline? */
import { isMeasured, onOneBasis, repriced, roundingBetween, type Contender, type Side } from './basis'
import { correctedScoreOf, floorUncertainty, officialScoreOf } from './mlp-score'
import { testRatio } from './ratio'
import { scoreInterval } from './score-interval'
import type { Interval, MlpScore } from './score-types'
import { maxMlpsInSuite } from './seeds'
import { mean } from './statistics'
import { disputeOf, failureVerdict, fittedVerdict, verdictOf, type Finding } from './verdict'

/** A challenger against a baseline, on one basis. */
export interface Pairing extends Omit<Finding, 'outcome' | 'mlpCount'> {
  /**
   * Only `better` and `worse` name a winner. `failed`: a run has failed MLPs, and no other clearly does better.
   * `fitted`: the run that is ahead had its numbers chosen on these MLPs. `disputed`: another basis, as
   * defensible as this one, would not name the same winner.
   */
  outcome: Finding['outcome'] | 'failed' | 'fitted' | 'disputed'
  /** In words. */
  verdict: string
  mlps: { name: string; baseline: number; challenger: number }[]
}

type Two<Each> = readonly [Each, Each]
const both = <From, To>([first, second]: Two<From>, make: (each: From, other: From) => To): Two<To> => [
  make(first, second),
  make(second, first),
]

/** Enough, to two digits, for an 80% chance of a verdict if the gap is what it seems. */
function mlpsToDecide(count: number, distance: number): number | null {
  if (count === 1) return 2
  const needed = count * (2.8 / distance) ** 2
  return needed <= maxMlpsInSuite ? Number(Math.max(2, Math.ceil(needed - count)).toPrecision(2)) : null
}

/** What the scores alone say. `sides` holds the contenders' MLPs on some basis. */
function findingOf(contenders: Two<Contender>, sides: Two<MlpScore[]>, alpha: number): Finding {
  const [before, after] = both(sides, (mlps) => mlps.map(correctedScoreOf))
  const mlpCount = before.length
  const gaps = sides[0].map((mlp, at) => (after[at] - before[at]) / officialScoreOf(mlp) || 0)
  if (gaps.every((gap) => Math.abs(gap) <= roundingBetween(...contenders))) {
    const interval: Interval = [1 + Math.min(0, ...gaps), 1 + Math.max(0, ...gaps)]
    return { ratio: 1, interval, outcome: 'same', moreMlps: null, mlpCount }
  }
  const [repeats, otherRepeats] = both(sides, (mlps) => Math.max(...mlps.map((mlp) => mlp.drawMse.length)))
  const variances = sides[0].map((mlp, at) => (mlp.layerVariance ?? sides[1][at].layerVariance)?.at(-1) ?? 0)
  const drawAlike =
    contenders.every(({ score }) => score.random) && repeats === otherRepeats && variances.every(Boolean)
  const floors = before.map((_, at) =>
    Math.max(...sides.map((mlps) => officialScoreOf(mlps[at]) - correctedScoreOf(mlps[at]))),
  )
  const pairs = { baseline: before, challenger: after, floors, ...(drawAlike && { variances }) }
  const { interval, sign, distance } = testRatio(pairs, alpha)
  const undecided = sides.some((mlps) => scoreInterval(mlps, false).resolved) ? 'too-close' : 'unresolved'
  const outcome = sign < 0 ? 'better' : sign > 0 ? 'worse' : undecided
  return {
    ...{ interval, outcome, mlpCount },
    ratio: mean(before) > 0 && mean(after) > 0 ? mean(after) / mean(before) : null,
    moreMlps: outcome === 'too-close' ? mlpsToDecide(mlpCount, distance) : null,
  }
}

/** A report may tell its truth's samples, and another run on the same MLP the variance that they sampled. */
function withInferredFloor(mlp: MlpScore, { layerVariance }: MlpScore): MlpScore {
  if (mlp.layerFloor || !mlp.truthSamples || !layerVariance) return mlp
  const layerFloor = layerVariance.map((variance) => variance / mlp.truthSamples!)
  return { ...mlp, layerFloor, uncertainty: floorUncertainty(layerFloor.at(-1)!) }
}

/** Why a win on this basis cannot be trusted, if it cannot. */
function doubtAbout(
  found: Finding,
  sides: Two<Side>,
  find: (mlps: Two<MlpScore[]>) => Finding,
): string | null {
  const names = both(sides, ({ name }) => name)
  const against = (change: string, mlps: Two<MlpScore[]>): string | null => {
    const other = find(mlps)
    return other.outcome === found.outcome ? null : disputeOf(found, change, other, names)
  }
  const measured = sides.filter(({ mlps }) => mlps.some(isMeasured))
  const byTime =
    measured.length === 1 &&
    measured[0].mlps.every((mlp) => mlp.repriced) &&
    against(
      `With the unmetered time of ${measured[0].name} estimated too, and not measured`,
      both(sides, ({ mlps }) => mlps.map(repriced)),
    )
  if (byTime || sides[0].mlps[0].layerFloor) return byTime || null

  const floored = both(sides, (side, other) =>
    side.withFloors.map((mlp, at) => withInferredFloor(mlp, other.withFloors[at])),
  )
  const [loser, winner] = found.outcome === 'better' ? floored : floored.toReversed()
  // Noise that stays in the winner's score only hides some of its lead.
  if (loser.every((mlp) => mlp.layerFloor))
    return against("With the truth's noise taken out as far as it is known", floored)
  const isNoNoisier = loser.every(
    (mlp, at) => !winner[at].layerFloor && (mlp.truthSamples ?? 0) >= (winner[at].truthSamples ?? 0),
  )
  return isNoNoisier
    ? null
    : disputeOf(
        found,
        'The other was scored against a truth that may be noisier, by an unknown amount',
        null,
        names,
      )
}

/** For two sides of one basis. `alpha` is the chance of naming a winner where there is none. */
export function pairSides(baseline: Side, challenger: Side, alpha = 0.05): Pairing {
  const sides = [baseline, challenger] as const
  const names = both(sides, ({ name }) => name)
  const find = (mlps: Two<MlpScore[]>): Finding => findingOf(sides, mlps, alpha)
  const found = find(both(sides, ({ mlps }) => mlps))
  const mlps = baseline.mlps.map((mlp, at) => ({
    name: mlp.name,
    baseline: correctedScoreOf(mlp),
    challenger: correctedScoreOf(challenger.mlps[at]),
  }))
  const { mlpCount, ...figures } = found
  const pairing = { ...figures, mlps, verdict: verdictOf(found, names) }

  // A failure counts on any MLP of a run, shared or not, and no interval speaks for how often it recurs.
  const failing = sides.filter(({ score }) => score.mlps.some((mlp) => mlp.failure))
  if (failing.length > 0) {
    const behind = mean(mlps.map((mlp) => mlp.challenger - mlp.baseline)) > 0 ? challenger : baseline
    const hasLost = failing.length === 1 && failing[0] === behind && behind.mlps.some((mlp) => mlp.failure)
    const loss: Finding | null = hasLost
      ? { ...found, interval: null, outcome: behind === challenger ? 'worse' : 'better' }
      : null
    const [outcome, verdict] = [loss?.outcome ?? ('failed' as const), failureVerdict(failing, loss, names)]
    return { ...pairing, outcome, verdict, interval: null, moreMlps: null }
  }
  if (found.outcome !== 'better' && found.outcome !== 'worse') return pairing
  const winner = found.outcome === 'better' ? challenger : baseline
  if (winner.mlps.some((mlp) => mlp.fitted))
    return { ...pairing, outcome: 'fitted', verdict: fittedVerdict(found, names) }
  const doubt = doubtAbout(found, sides, find)
  return doubt ? { ...pairing, outcome: 'disputed', verdict: doubt } : pairing
}

/** Two scores on the basis that they share. Null if they share no MLP. */
export function pair(baseline: Contender, challenger: Contender, alpha?: number): Pairing | null {
  const sides = onOneBasis([baseline, challenger])?.sides
  return sides ? pairSides(sides[0], sides[1], alpha) : null
}
