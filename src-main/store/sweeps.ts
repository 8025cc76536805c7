import type { Sweep } from '#shared/api/experiments'
import { asBytes, intactRows } from './intact'
import type { Store } from './store'

export function saveSweep(store: Store, sweep: Sweep): Sweep {
  const { id } = store.run('INSERT INTO sweeps (sweep) VALUES (:sweep)', { sweep: JSON.stringify(sweep) })
  return { ...sweep, id }
}

/** Newest first. */
export function listSweeps(store: Store): Sweep[] {
  return intactRows<{ id: number; sweep: Sweep; bestRunId: number | null }>(
    store,
    `SELECT id, ${asBytes('sweep')}, (SELECT id FROM runs WHERE id = sweep ->> 'bestRunId') AS bestRunId
     FROM sweeps WHERE json_valid(sweep) ORDER BY id DESC`,
  ).map(({ sweep, ...columns }) => ({ ...sweep, ...columns }))
}

export function deleteSweep(store: Store, id: number): void {
  store.run('DELETE FROM sweeps WHERE id = :id', { id })
}
