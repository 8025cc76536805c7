/** Scores can be set side by side only on one basis: the same MLPs, and the same treatment of noise and time. */
import { UserError } from '../errors'
import { formatCount } from '../format'
import type { MlpScore, Score } from './score-types'

export interface Basis {
  /** The MLPs that all the runs share, less `leftOut`. */
  keys: string[]
  /** Shared MLPs that chose some run's numbers. They are left out if enough others remain. */
  leftOut: number
  /** The truth's noise is kept in every score if any run's is unknown. */
  noise: 'removed' | 'kept'
  /** Unmetered time. It is `mixed` where the harness measured some runs', and the others' is estimated. */
  time: 'unbilled' | 'estimated' | 'measured' | 'mixed'
}

export interface Contender {
  name: string
  score: Pick<Score, 'mlps' | 'random'>
  /** What computed it, where that may differ from its rival's. */
  backend?: string
}

/** A contender on a basis. */
export interface Side extends Contender {
  /** The basis's MLPs, scored on it. */
  mlps: MlpScore[]
  /** The same MLPs, with the noise floors that the run knows. */
  withFloors: MlpScore[]
}

/** `estimated` prices every run's calls at the grader's rate, even where the harness measured their time. */
export const timeChoices = ['recorded', 'estimated'] as const
export type TimeChoice = (typeof timeChoices)[number]

/** Fewer fresh MLPs than this would settle nothing. */
export const fewestFreshMlps = 3

/** The share of an MSE that rounding can move. The harness and each back end round in their own way. */
export function roundingBetween(one: Contender, other: Contender): number {
  return one.backend === other.backend ? 1e-4 : 1e-3
}

export const isMeasured = (mlp: MlpScore): boolean => mlp.repriced !== undefined

export const repriced = (mlp: MlpScore): MlpScore => ({ ...mlp, ...mlp.repriced, repriced: undefined })

const keysOf = ({ score }: Contender): Set<string> => new Set(score.mlps.map(({ key }) => key))

function timeOf(contenders: readonly Contender[], choice: TimeChoice): Basis['time'] {
  const measured = contenders.filter(({ score }) => score.mlps.some(isMeasured))
  if (choice === 'recorded' && measured.length > 0)
    return measured.length < contenders.length ? 'mixed' : 'measured'
  const uncounted = measured.find(({ score }) => score.mlps.some((mlp) => mlp.repriced === null))
  if (uncounted)
    throw new UserError(
      `The report of ${uncounted.name} does not count its calls, so its time cannot be estimated.`,
    )
  const isBilled = contenders.some(({ score }) => score.mlps.some((mlp) => mlp.effectiveCompute > mlp.flops))
  return isBilled ? 'estimated' : 'unbilled'
}

/** Null if no MLP is in all of them. */
function basisOf(contenders: readonly Contender[], time: TimeChoice): Basis | null {
  const sets = contenders.map(keysOf)
  const shared = [...sets[0]].filter((key) => sets.every((keys) => keys.has(key)))
  if (shared.length === 0) return null
  const all = contenders.flatMap(({ score }) => score.mlps)
  const fitted = new Set(all.filter((mlp) => mlp.fitted).map(({ key }) => key))
  const fresh = shared.filter((key) => !fitted.has(key))
  const keys = fresh.length >= fewestFreshMlps ? fresh : shared
  return {
    keys,
    leftOut: shared.length - keys.length,
    noise: all.every((mlp) => mlp.layerFloor) ? 'removed' : 'kept',
    time: timeOf(contenders, time),
  }
}

function haveEqualErrors(one: MlpScore, other: MlpScore, rounding: number): boolean {
  const [mse, otherMse] = [one.layerMse.at(-1)!, other.layerMse.at(-1)!]
  return Math.abs(mse - otherMse) <= rounding * mse
}

/** Null if it lacks one of the basis's MLPs, or a floor that the basis takes out. */
export function sideOn(basis: Basis, contender: Contender, earlier: readonly Side[] = []): Side | null {
  const { name, score, backend } = contender
  const byKey = new Map(score.mlps.map((mlp) => [mlp.key, mlp]))
  const own = basis.keys.flatMap((key) => byKey.get(key) ?? [])
  if (own.length < basis.keys.length || (basis.noise === 'removed' && own.some((mlp) => !mlp.layerFloor)))
    return null
  const withFloors = (basis.time === 'estimated' ? own.map(repriced) : own).map((mlp, at) => {
    // Equal errors come from one truth, whose floor two runs may have estimated in different ways.
    const twin = earlier.find(
      (side) =>
        side.withFloors[at].layerFloor &&
        haveEqualErrors(side.withFloors[at], mlp, roundingBetween(side, contender)),
    )?.withFloors[at]
    return twin ? { ...mlp, layerFloor: twin.layerFloor, uncertainty: twin.uncertainty } : mlp
  })
  const mlps =
    basis.noise === 'kept'
      ? withFloors.map((mlp) => ({ ...mlp, layerFloor: null, uncertainty: null }))
      : withFloors
  return { name, score, backend, mlps, withFloors }
}

/** Null if no MLP is in all of them. */
export function onOneBasis(
  contenders: readonly Contender[],
  time: TimeChoice = 'recorded',
): { basis: Basis; sides: Side[] } | null {
  const basis = basisOf(contenders, time)
  if (!basis) return null
  const sides: Side[] = []
  for (const contender of contenders) sides.push(sideOn(basis, contender, sides)!)
  return { basis, sides }
}

/** The first, and each other that shares an MLP with all those taken before it. */
export function comparableWithFirst<Each extends Contender>(contenders: readonly Each[]): Each[] {
  let shared = [...keysOf(contenders[0])]
  return contenders.filter((contender) => {
    const keys = keysOf(contender)
    const left = shared.filter((key) => keys.has(key))
    if (left.length > 0) shared = left
    return left.length > 0
  })
}

const timeWords: Record<Basis['time'], string> = {
  unbilled: '',
  estimated: ' Unmetered time is estimated from the calls.',
  measured: ' Unmetered time is as measured.',
  mixed: ' Unmetered time is as measured for runs of the harness, and estimated for pipelines.',
}

/** What a view says of its figures. */
export function describeBasis({ keys, leftOut, noise, time }: Basis): string {
  const without = leftOut > 0 ? `, without ${leftOut} that chose a run's numbers` : ''
  const floor = noise === 'removed' ? 'taken out' : "left in, since a run's noise floor is unknown"
  return `On ${formatCount(keys.length, 'shared MLP')}${without}, with the truth's noise ${floor}.${timeWords[time]}`
}
