import type { Sweep } from '#shared/api/experiments'
import type { Store } from './store'

export function saveSweep(store: Store, sweep: Sweep): Sweep {
  const { id } = store.run('INSERT INTO sweeps (sweep) VALUES (:sweep)', { sweep: JSON.stringify(sweep) })
  return { ...sweep, id }
}

/** Newest first. */
export function listSweeps(store: Store): Sweep[] {
  return store
    .all<{ id: number; sweep: string; bestRunId: number | null }>(
      `SELECT id, sweep, (SELECT id FROM runs WHERE id = sweep ->> 'bestRunId') AS bestRunId FROM sweeps ORDER BY id DESC`,
    )
    .map(({ sweep, ...columns }) => ({ ...(JSON.parse(sweep) as Sweep), ...columns }))
}

export function deleteSweep(store: Store, id: number): void {
  store.run('DELETE FROM sweeps WHERE id = :id', { id })
}
