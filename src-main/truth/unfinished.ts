/** Bakes that were begun and have not ended. Their pieces are stored, and this keeps what they were aiming for. */
import type { UnfinishedBake } from '#shared/api/truth'
import type { Mlp } from '#shared/contest/seeds'
import { sha256 } from '../files/digest'
import { asBytes, intactRows } from '../store/intact'
import type { Store } from '../store/store'
import { storedTruth } from './ensure'

type Aim = Pick<UnfinishedBake, 'suite' | 'truth'>

/** Gives the id by which to forget it. */
export function rememberBake(store: Store, aim: Aim, mlps: readonly Mlp[]): string {
  const id = sha256(JSON.stringify(aim))
  store.run('REPLACE INTO bakes VALUES (:id, :bake)', { id, bake: JSON.stringify({ ...aim, mlps }) })
  return id
}

export function forgetBake(store: Store, id: string): void {
  store.run('DELETE FROM bakes WHERE id = :id', { id })
}

/** Newest first, without those that a run or another bake has finished since. */
export function listUnfinishedBakes(store: Store): UnfinishedBake[] {
  const sql = `SELECT id, ${asBytes('bake')} FROM bakes ORDER BY rowid DESC`
  return intactRows<{ id: string; bake: Aim & { mlps: Mlp[] } }>(store, sql).flatMap(
    ({ id, bake: { suite, truth, mlps } }) => {
      const mlpsLeft = mlps.filter((mlp) => !storedTruth(mlp, truth, store)).length
      if (mlpsLeft > 0) return [{ id, suite, truth, mlpsLeft }]
      store.ifPossible(() => forgetBake(store, id))
      return []
    },
  )
}
