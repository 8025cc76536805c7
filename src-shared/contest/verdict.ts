/** A pairing in words. */
import { formatCount, formatFactor, formatInterval } from '../format'
import type { Contender } from './basis'
import type { Interval } from './score-types'

/** What the scores of a baseline and a challenger say, taken at face value. */
export interface Finding {
  /** The challenger's score over the baseline's: below 1, it is better. Null if either is not positive. */
  ratio: number | null
  /** Also covers the variation between MLPs. Null where it has no bound. */
  interval: Interval | null
  outcome: 'better' | 'worse' | 'same' | 'too-close' | 'unresolved'
  /** For "too-close": about how many more MLPs would decide, if the ratio holds. */
  moreMlps: number | null
  mlpCount: number
}

/** The baseline's, and the challenger's. */
type Names = readonly [string, string]

/** An edited copy keeps its pipeline's name, and must be told from it. */
export function nameBeside(name: string, baseline: string | undefined): string {
  return name === baseline ? `${name.slice(0, 190)} (changed)` : name
}

/** `2.0× better than old, 95% interval 1.9 to 2.1, on 4 MLPs` */
function gapOf({ ratio, interval, outcome, mlpCount }: Finding, baseline: string): string {
  const on = `on ${formatCount(mlpCount, 'MLP')}`
  if (ratio === null) return `${outcome} than ${baseline} ${on}, by a factor that this truth cannot measure`
  const flip = ratio < 1
  const upright = interval && ((flip ? [1 / interval[1], 1 / interval[0]] : interval) as Interval)
  const range = !upright
    ? ''
    : Number.isFinite(upright[1])
      ? `, 95% interval ${formatInterval(upright, formatFactor)}`
      : `, 95% interval from ${formatFactor(upright[0])} up`
  return `${formatFactor(flip ? 1 / ratio : ratio)}× ${flip ? 'better' : 'worse'} than ${baseline}${range}, ${on}`
}

export function verdictOf(found: Finding, [baseline, challenger]: Names): string {
  const { ratio, outcome, moreMlps, mlpCount } = found
  switch (outcome) {
    case 'same':
      return `${challenger} and ${baseline} score the same on ${formatCount(mlpCount, 'MLP')}.`
    case 'better':
    case 'worse':
      // Where the interval has no bound, the direction is sure and the size is not.
      return `${challenger} is ${gapOf({ ...found, ratio: found.interval && ratio }, baseline)}.`
    case 'unresolved':
      return `Too close to call: the errors are below what this truth resolves, so more truth samples would decide.`
    case 'too-close': {
      const remedy =
        mlpCount === 1
          ? 'one MLP cannot decide, so score at least 2 more'
          : moreMlps
            ? `about ${formatCount(moreMlps, 'more MLP')} would decide`
            : 'any gap is too small for more MLPs to find'
      return `Too close to call: ${remedy}${ratio ? ` (${challenger} looks ${gapOf(found, baseline)})` : ''}.`
    }
  }
}

export function failuresOf({ name, score: { mlps } }: Contender): string {
  return `${name} failed on ${mlps.filter((mlp) => mlp.failure).length} of ${formatCount(mlps.length, 'MLP')}.`
}

/** `loss` is null where the failures leave no winner. */
export function failureVerdict(failing: readonly Contender[], loss: Finding | null, names: Names): string {
  const result = loss
    ? `A failure scores as zeros, so ${names[1]} is ${gapOf(loss, names[0])}.`
    : 'There is no verdict until that is mended.'
  return [...failing.map(failuresOf), result].join(' ')
}

const leaderOf = ({ outcome }: Finding, names: Names): string => names[outcome === 'better' ? 1 : 0]

function leadOf(found: Finding, names: Names): string {
  const { ratio } = found
  return `${leaderOf(found, names)} is ahead${ratio ? ` by ${formatFactor(Math.max(ratio, 1 / ratio))}×` : ''}`
}

export function fittedVerdict(found: Finding, names: Names): string {
  return `No verdict: ${leadOf(found, names)}, but on MLPs that chose its numbers. Judge it on fresh MLPs.`
}

/** `other` is what is found after `change`, where that can be worked out. */
export function disputeOf(found: Finding, change: string, other: Finding | null, names: Names): string {
  const hasWinner = other?.outcome === 'better' || other?.outcome === 'worse'
  const instead = hasWinner
    ? leadOf(other, names)
    : other?.outcome === 'same'
      ? 'they score the same'
      : 'neither is clearly ahead'
  return `No verdict: ${leadOf(found, names)} on this basis alone. ${change}${other ? `, ${instead}` : ''}.`
}
