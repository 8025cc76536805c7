/** Lists and deletes the ground truth at hand, by the suites that it was baked for. */
import { statSync } from 'node:fs'
import { basename } from 'node:path'
import type { TruthEntry, TruthSuite } from '#shared/api/truth'
import { miniSeeds } from '#shared/contest/mini'
import type { MlpChoice } from '#shared/contest/suite'
import type { Store } from '../store/store'
import { officialTruthOf, type PlainTally } from './bake-official'
import { shippedKeys, shippedPath, shippedTally } from './shipped'
import { deleteState, loadState, loadTally } from './storage'
import { idOf, indexedSuites, unindex, type IndexedMember, type IndexedSuite } from './suite-index'
import { truthOf } from './tally'

/** Without `mlps`, it holds what no known suite asked for. */
type Group = Omit<IndexedSuite, 'mlps'> & { mlps: MlpChoice | null; members: Map<string, IndexedMember> }

const { compare } = new Intl.Collator('en', { numeric: true })
const isMini = (mlps: MlpChoice): boolean => mlps.kind === 'list' && mlps.seeds.join() === miniSeeds.join()

/** What a key alone tells. It is `WIDTHxDEPTH/source/origin`, and for official truth goes on to its sample count. */
function impliedBy(key: string): { suite: Omit<Group, 'members'>; member: IndexedMember } {
  const [shape, source, origin, , samples] = key.split('/')
  const [width, depth] = shape.split('x').map(Number)
  const [seed, index] = origin.split('.')
  const row = source === 'root' ? miniSeeds.indexOf(seed) : -1
  const [mlps, place, name]: [MlpChoice | null, number, string] =
    source === 'suite'
      ? [{ kind: 'seed', seed, count: 1 }, Number(index), `MLP ${Number(index) + 1}`]
      : row >= 0
        ? [{ kind: 'list', seeds: [...miniSeeds] }, row, `MLP ${row + 1}`]
        : [null, 0, source === 'root' ? `MLP seed ${seed}` : `Weights ${origin.slice(0, 8)}`]
  return {
    suite: { width, depth, mlps, officialSamples: Number(samples) || null },
    member: { key, name, place },
  }
}

function titleOf(mlps: MlpChoice | null): string {
  const andMore = (all: unknown[]): string => (all.length > 1 ? ` and ${all.length - 1} more` : '')
  const from = ({ skip }: { skip?: number }): string => (skip ? `, from MLP ${skip + 1}` : '')
  switch (mlps?.kind) {
    case 'seed':
      return `Seed ${mlps.seed}${from(mlps)}`
    case 'list':
      return isMini(mlps) ? 'Official mini' : `MLP seed ${mlps.seeds[0]}${andMore(mlps.seeds)}`
    case 'dataset':
      return `Dataset ${basename(mlps.source)} (${mlps.split})`
    case 'weights':
      return `${basename(mlps.files[0].path)}${andMore(mlps.files)}${from(mlps)}`
    default:
      return 'Of no known suite'
  }
}

/** As many of the suite's MLPs as have been asked for. */
function choiceOf({ mlps, members }: Group): MlpChoice | null {
  const count = 1 + Math.max(...[...members.values()].map(({ place }) => place))
  if (mlps?.kind !== 'list') return mlps && { ...mlps, count }
  return isMini(mlps) ? { kind: 'list', seeds: mlps.seeds.slice(0, count) } : mlps
}

function figuresOf(store: Store, key: string, storedBytes?: number): Omit<TruthEntry, 'name'> | undefined {
  const plain = key.includes('/official/') ? loadState<PlainTally>(store, key) : undefined
  const tally = plain ? undefined : loadTally(store, key)
  const truth = plain ? officialTruthOf(plain, true) : tally && truthOf(tally, true)
  if (!truth) return undefined
  const shipped = tally !== undefined && tally.points === shippedTally(key)?.points
  const bytes = storedBytes ?? statSync(shippedPath(key)).size
  return { key, noiseFloor: truth.noiseFloors.at(-1)!, samples: truth.samples, shipped, bytes }
}

export function listTruths(store: Store): TruthSuite[] {
  const stored = store.all<{ key: string; bytes: number }>('SELECT key, length(state) AS bytes FROM truths')
  const sizes = new Map(stored.map(({ key, bytes }) => [key, bytes]))
  const shipped = new Set(shippedKeys())
  const figures = new Map(
    [...shipped, ...sizes.keys()].map((key) => [key, figuresOf(store, key, sizes.get(key))]),
  )

  const groups = new Map<string, Group>()
  const indexed = new Set<string>()
  function add(suite: Omit<Group, 'members'>, members: IndexedMember[]): void {
    const id = idOf(suite as IndexedSuite)
    const group = groups.get(id) ?? { ...suite, members: new Map() }
    for (const member of members) group.members.set(member.key, member)
    groups.set(id, group)
  }
  for (const { suite, members } of indexedSuites(store)) {
    add(suite, members)
    for (const { key } of members) indexed.add(key)
  }
  for (const key of figures.keys()) {
    const { suite, member } = impliedBy(key)
    if (shipped.has(key) || !indexed.has(key)) add(suite, [member])
  }

  return [...groups]
    .map(([id, group]): TruthSuite => {
      const { width, depth, mlps, officialSamples, members } = group
      const entries = [...members.values()]
        .sort((a, b) => a.place - b.place || compare(a.name, b.name))
        .flatMap(({ key, name }) => (figures.get(key) ? [{ ...figures.get(key)!, name }] : []))
      return {
        ...{ id, width, depth, entries },
        title: titleOf(mlps),
        mlps: choiceOf(group),
        truth: officialSamples ? { kind: 'official', samples: officialSamples } : { kind: 'fast' },
      }
    })
    .filter(({ entries }) => entries.length > 0)
    .sort((a, b) => a.width - b.width || a.depth - b.depth || compare(a.title, b.title))
}

export function deleteTruths(store: Store, keys: readonly string[]): void {
  store.transaction(() => {
    for (const key of keys) deleteState(store, key)
    unindex(store, keys)
  })
}
