/** Which suites truth was baked for. Truth is kept by MLP, so only this tells a held-out list from a training one. */
import type { Member, Origin } from '#shared/contest/member'
import type { TruthRequest } from '#shared/contest/truth'
import { sha256 } from '../files/digest'
import { asBytes, intactRows } from '../store/intact'
import type { Store } from '../store/store'
import { officialSamplesOf, truthKey } from './ensure'

export interface IndexedSuite extends Origin {
  /** Null for fast truth. */
  officialSamples: number | null
}

export interface IndexedMember {
  key: string
  name: string
  /** In its suite, from 0. */
  place: number
}

export function idOf({ width, depth, mlps, officialSamples }: IndexedSuite): string {
  return sha256(JSON.stringify([width, depth, mlps, officialSamples]))
}

/** Notes that the truth of these members, which are of one suite, is being asked for. */
export function indexMembers(store: Store, members: readonly Member[], request: TruthRequest): void {
  const origin = members[0]?.from?.origin
  if (!origin) return
  const suite: IndexedSuite = { ...origin, officialSamples: officialSamplesOf(request) }
  const id = idOf(suite)
  store.ifPossible(() =>
    store.quickTransaction(() => {
      store.run('INSERT OR IGNORE INTO truth_suites VALUES (:id, :suite)', {
        id,
        suite: JSON.stringify(suite),
      })
      for (const { mlp, name, from } of members)
        store.run(
          `INSERT INTO truth_members VALUES (:id, :place, :key, :name)
           ON CONFLICT DO UPDATE SET key = :key, name = :name WHERE key != :key OR name != :name`,
          { id, place: from!.place, key: truthKey(mlp, request), name },
        )
    }),
  )
}

export function indexedSuites(store: Store): { suite: IndexedSuite; members: IndexedMember[] }[] {
  const sql = `SELECT id, ${asBytes('suite')} FROM truth_suites`
  return intactRows<{ id: string; suite: IndexedSuite }>(store, sql).map(({ id, suite }) => ({
    suite,
    members: store.all<IndexedMember>('SELECT key, name, place FROM truth_members WHERE suite_id = :id', {
      id,
    }),
  }))
}

export function unindex(store: Store, keys: readonly string[]): void {
  for (const key of keys) store.run('DELETE FROM truth_members WHERE key = :key', { key })
  store.run('DELETE FROM truth_suites WHERE id NOT IN (SELECT suite_id FROM truth_members)')
}
