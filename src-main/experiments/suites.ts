/** From a suite's description to its MLPs and their truth. */
import type { Conditions } from '#shared/api/runs'
import type { Member } from '#shared/contest/member'
import type { Reference } from '#shared/contest/mlp-score'
import { resolveRound, rounds, type Round, type Shape } from '#shared/contest/rounds'
import { mlpKey, rootMlp, suiteMlps, type Mlp } from '#shared/contest/seeds'
import type { MlpChoice, RoundChoice, Suite } from '#shared/contest/suite'
import type { TruthRequest } from '#shared/contest/truth'
import { UserError } from '#shared/errors'
import { referenceOf } from '../interop/datasets/reference'
import { ensureTruth, estimateBake, storedTruth } from '../truth/ensure'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'

export interface ResolvedSuite {
  round: Round
  members: Member[]
  /** What a reader of a score on it must be told. */
  notice?: string
}

/** A dataset sets the shape. The rules are the chosen round's, or else those of the round with that shape. */
function roundOfDataset(choice: RoundChoice, { width, depth }: Shape, source: string): Round {
  const own = Object.values(rounds).find((round) => round.width === width && round.depth === depth)
  const round = resolveRound({
    ...choice,
    round: choice.round ?? own?.name,
    ...(!own && { width: choice.width ?? width, depth: choice.depth ?? depth }),
  })
  if (round.width !== width || round.depth !== depth)
    throw new UserError(
      `The MLPs of ${source} are ${width}×${depth}, and the round's are ${round.width}×${round.depth}.`,
    )
  return round
}

function seededMembers(shape: Shape, mlps: Exclude<MlpChoice, { kind: 'dataset' }>): Member[] {
  const skip = (mlps.kind === 'seed' && mlps.skip) || 0
  const listed =
    mlps.kind === 'seed'
      ? suiteMlps(shape, mlps.seed, skip + mlps.count).slice(skip)
      : mlps.seeds.map((seed) => rootMlp(shape, seed))
  const places = new Map<string, number>()
  return listed.map((mlp, index) => {
    const twin = places.get(mlpKey(mlp))
    if (twin !== undefined)
      throw new UserError(
        `Seeds ${twin + 1} and ${index + 1} of the list are the same, so one MLP would count twice.`,
      )
    places.set(mlpKey(mlp), index)
    return { mlp, name: `MLP ${skip + index + 1}` }
  })
}

export async function resolveSuite(
  services: Services,
  { round: choice, mlps }: Suite,
  { signal, progress }: Watcher,
): Promise<ResolvedSuite> {
  const round = resolveRound(choice)
  if (mlps.kind !== 'dataset') return { round, members: seededMembers(round, mlps) }
  const { loadDataset } = await import('../interop/datasets/load')
  const dataset = await loadDataset(mlps, { ...services, signal, progress })
  const members = dataset.rows.map((row) => ({ mlp: row.mlp, name: row.name, truth: referenceOf(row) }))
  return { round: roundOfDataset(choice, dataset, mlps.source), members, notice: dataset.notice }
}

export interface KnownTruth extends Reference {
  reused?: boolean
}

/** A dataset's truth stands unless a precision is asked for. */
function ownTruth({ truth }: Member, { samples, noiseFloor }: TruthRequest): Reference | undefined {
  return samples === undefined && noiseFloor === undefined ? truth : undefined
}

function withoutOwnTruth(members: readonly Member[], request: TruthRequest): Mlp[] {
  return members.filter((member) => !ownTruth(member, request)).map(({ mlp }) => mlp)
}

export function hasTruth({ store }: Services, member: Member, request: TruthRequest): boolean {
  return Boolean(ownTruth(member, request) ?? storedTruth(member.mlp, request, store))
}

type TruthConditions = Pick<Conditions, 'truth' | 'backend'>

/** Bakes whatever is missing. */
export async function truthOf(
  { store, runner }: Services,
  members: readonly Member[],
  { truth: request, backend }: TruthConditions,
  { signal, progress }: Watcher,
): Promise<KnownTruth[]> {
  const baked = await ensureTruth(withoutOwnTruth(members, request), request, {
    ...{ store, runner, backend, signal },
    onProgress: progress,
  })
  return members.map((member) => ownTruth(member, request) ?? baked.shift()!)
}

export async function secondsToBake(
  { store, runner }: Services,
  members: readonly Member[],
  { truth: request, backend }: TruthConditions,
  signal: AbortSignal,
): Promise<number> {
  return (await estimateBake(withoutOwnTruth(members, request), request, { store, runner, backend, signal }))
    .seconds
}
