/** The ground truth at hand, gathered into the suites that it can score. */
import type { TruthEntry } from '#shared/api/truth'
import { miniSeeds } from '#shared/contest/mini'
import { rounds, type Shape } from '#shared/contest/rounds'
import type { MlpChoice, RoundChoice } from '#shared/contest/suite'

export interface TruthSuite extends Shape {
  id: string
  title: string
  kind: TruthEntry['kind']
  entries: TruthEntry[]
  /** What to score on to use it. Null where its MLPs have no seeds. */
  mlps: MlpChoice | null
}

export function roundOfShape({ width, depth }: Shape): RoundChoice {
  const own = Object.values(rounds).find((round) => round.width === width && round.depth === depth)
  return own && own.name !== 'custom' ? { round: own.name } : { width, depth }
}

/** A key is `WIDTHxDEPTH/source/origin`, and for official truth goes on to its sample count. */
function originOf({ key }: TruthEntry): { source: string; seed: string; index: number } {
  const [, source, origin] = key.split('/')
  const [seed, index] = origin.split('.')
  return { source, seed, index: Number(index) }
}

function titleOf(entry: TruthEntry): string {
  const { source, seed } = originOf(entry)
  if (source === 'suite') return `Seed ${seed}`
  return source === 'file' ? 'Dataset rows' : miniSeeds.includes(seed) ? 'Official mini' : 'Listed seeds'
}

function mlpsOf(entries: TruthEntry[]): MlpChoice | null {
  const origins = entries.map(originOf)
  const [{ source, seed }] = origins
  if (source === 'file') return null
  if (source === 'root') return { kind: 'list', seeds: origins.map((origin) => origin.seed) }
  return { kind: 'seed', seed, count: 1 + Math.max(...origins.map(({ index }) => index)) }
}

export function suitesOf(entries: readonly TruthEntry[]): TruthSuite[] {
  const groups = new Map<string, TruthEntry[]>()
  for (const entry of entries) {
    const id = [entry.width, entry.depth, titleOf(entry), entry.kind === 'official' && entry.samples].join()
    groups
      .set(id, groups.get(id) ?? [])
      .get(id)!
      .push(entry)
  }
  return [...groups].map(([id, members]) => {
    const [{ width, depth, kind }] = members
    return { id, width, depth, kind, title: titleOf(members[0]), entries: members, mlps: mlpsOf(members) }
  })
}
