/** From a suite's description to its MLPs and their truth. */
import type { Conditions } from '#shared/api/runs'
import type { Member } from '#shared/contest/member'
import { miniSeeds } from '#shared/contest/mini'
import type { Reference } from '#shared/contest/mlp-score'
import { resolveRound, rounds, type Round, type Shape } from '#shared/contest/rounds'
import { mlpKey, parseSeed, rootMlp, suiteMlps, type Mlp } from '#shared/contest/seeds'
import { suiteLimits, type MlpChoice, type RoundChoice, type Suite } from '#shared/contest/suite'
import type { TruthRequest } from '#shared/contest/truth'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { referenceOf } from '../interop/datasets/reference'
import { anyStoredTruth, ensureTruth, estimateBake, storedTruth } from '../truth/ensure'
import { indexMembers } from '../truth/suite-index'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'

export interface ResolvedSuite {
  round: Round
  members: Member[]
  /** The same suite with its shape and its files spelt out, so that it means the same from any folder. */
  suite: Suite
  /** What a reader of a score on it must be told. */
  notice?: string
}

type Resolved = Omit<ResolvedSuite, 'suite'> & { mlps: MlpChoice }

/** A file sets the shape. The rules are the chosen round's, or else those of the round with that shape. */
function roundOfFile(choice: RoundChoice, { width, depth }: Shape, source: string): Round {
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

function refuseTwins(members: readonly Member[], fault: (first: number, second: number) => string): void {
  const places = new Map<string, number>()
  for (const [index, { mlp }] of members.entries()) {
    const twin = places.get(mlpKey(mlp))
    if (twin !== undefined) throw new UserError(`${fault(twin, index)}, so one MLP would count twice.`)
    places.set(mlpKey(mlp), index)
  }
}

async function resolveMlps(
  services: Services,
  { round: choice, mlps }: Suite,
  watcher: Watcher,
): Promise<Resolved> {
  const round = resolveRound(choice)
  const numbered = (listed: Mlp[]): Member[] =>
    listed.map((mlp, index) => ({ mlp, name: `MLP ${index + 1}` }))
  switch (mlps.kind) {
    case 'seed': {
      const { count, skip = 0 } = mlps
      const members = numbered(suiteMlps(round, mlps.seed, skip + count)).slice(skip)
      return {
        round,
        members,
        mlps: { kind: 'seed', seed: parseSeed(mlps.seed), count, skip: skip || undefined },
      }
    }
    case 'list': {
      const members = numbered(mlps.seeds.map((seed) => rootMlp(round, seed)))
      refuseTwins(members, (first, second) => `Seeds ${first + 1} and ${second + 1} of the list are the same`)
      return { round, members, mlps: { kind: 'list', seeds: mlps.seeds.map(parseSeed) } }
    }
    case 'dataset': {
      const { loadDataset } = await import('../interop/datasets/load')
      const { source, split, rows, notice, ...shape } = await loadDataset(mlps, { ...services, ...watcher })
      const members = rows.map((row) => ({ mlp: row.mlp, name: row.name, truth: referenceOf(row) }))
      const spelt = { kind: 'dataset', source, split, count: mlps.count } as const
      return { round: roundOfFile(choice, shape, mlps.source), members, notice, mlps: spelt }
    }
    case 'weights': {
      const { loadNetworks } = await import('../interop/networks/library')
      const { files, members } = await loadNetworks(services, mlps, watcher)
      if (members.length > suiteLimits.mlps)
        throw new UserError(`A suite holds at most ${suiteLimits.mlps} MLPs.`)
      refuseTwins(
        members,
        (first, second) => `${members[first].name} and ${members[second].name} have the same weights`,
      )
      const spelt = { kind: 'weights', files, count: mlps.count, skip: mlps.skip || undefined } as const
      return { round: roundOfFile(choice, members[0].mlp, files[0].path), members, mlps: spelt }
    }
  }
}

/** The first 3 and the first 30 MLPs of a seed, a file or the mini split are of one suite. Two lists never are. */
function regardlessOfCount(mlps: MlpChoice): MlpChoice {
  if (mlps.kind !== 'list') return { ...mlps, count: 1 }
  return mlps.seeds.every((seed, row) => seed === miniSeeds[row])
    ? { kind: 'list', seeds: [...miniSeeds] }
    : mlps
}

export async function resolveSuite(
  services: Services,
  suite: Suite,
  watcher: Watcher,
): Promise<ResolvedSuite> {
  const { round, members, mlps, notice } = await resolveMlps(services, suite, watcher)
  const { name, width, depth } = round
  const origin = { width, depth, mlps: regardlessOfCount(mlps) }
  return {
    ...{ round, notice },
    members: members.map((member, place) => ({ ...member, from: { origin, place } })),
    suite: { round: { ...suite.round, width, depth, ...(name !== 'custom' && { round: name }) }, mlps },
  }
}

export function memberOf(members: readonly Member[], index: number): Member {
  if (index < members.length) return members[index]
  throw new UserError(`The suite has only ${formatCount(members.length, 'MLP')}.`)
}

export interface KnownTruth extends Reference {
  reused?: boolean
  /** Whether it was baked here, and stands in for a dataset's own, which is less precise. */
  replacesOwn?: boolean
}

/** Less than this share of a dataset's noise floor is truly more precise, and not the same truth rounded. */
const clearlyLower = 0.99

/** A dataset's MLP needs no baking, unless a precision is asked for. */
function needsBaking({ truth }: Member, { samples, noiseFloor }: TruthRequest): boolean {
  return !truth || samples !== undefined || noiseFloor !== undefined
}

/** The dataset's truth, or that which was baked here if it is more precise. Official truth is the dataset's. */
function betterTruth({ store }: Services, { mlp, truth: own }: Member, { kind }: TruthRequest): KnownTruth {
  const baked = kind === 'fast' ? anyStoredTruth(mlp, store) : undefined
  const isBetter = baked && baked.noiseFloors.at(-1)! < clearlyLower * own!.noiseFloors.at(-1)!
  return isBetter ? { ...baked, reused: false, replacesOwn: true } : own!
}

export function hasTruth({ store }: Services, member: Member, request: TruthRequest): boolean {
  return !needsBaking(member, request) || storedTruth(member.mlp, request, store) !== undefined
}

type TruthConditions = Pick<Conditions, 'truth' | 'backend'>

/** Bakes whatever is missing. */
export async function truthOf(
  services: Services,
  members: readonly Member[],
  { truth: request, backend }: TruthConditions,
  { signal, progress }: Watcher,
): Promise<KnownTruth[]> {
  const toBake = members.filter((member) => needsBaking(member, request))
  indexMembers(services.store, toBake, request)
  const baked = await ensureTruth(
    toBake.map(({ mlp }) => mlp),
    request,
    { ...services, backend, signal, onProgress: progress },
  )
  return members.map((member) =>
    needsBaking(member, request) ? baked.shift()! : betterTruth(services, member, request),
  )
}

/** Truth is fetched for this many MLPs at a time, which bounds memory and brings the first results early. */
const mlpsAtOnce = 64

/** A long suite in parts, each with its truth and its place among the others. */
export async function* withTruth(
  services: Services,
  members: readonly Member[],
  conditions: TruthConditions,
  watcher: Watcher,
): AsyncGenerator<{ mlps: Mlp[]; truths: KnownTruth[]; among: { first: number; total: number } }> {
  const stride = Math.max(mlpsAtOnce, 4 * services.runner.size)
  for (let first = 0; first < members.length; first += stride) {
    const some = members.slice(first, first + stride)
    const truths = await truthOf(services, some, conditions, watcher)
    yield { mlps: some.map(({ mlp }) => mlp), truths, among: { first, total: members.length } }
  }
}

export async function secondsToBake(
  services: Services,
  members: readonly Member[],
  { truth: request, backend }: TruthConditions,
  signal: AbortSignal,
): Promise<number> {
  const mlps = members.filter((member) => needsBaking(member, request)).map(({ mlp }) => mlp)
  return (await estimateBake(mlps, request, { ...services, backend, signal })).seconds
}
