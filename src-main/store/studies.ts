/** Sweeps, scaling studies and ablations. Their table is named after the first. */
import type { Studies, StudyKind } from '#shared/api/studies'
import { asBytes, intactRows } from './intact'
import type { Store } from './store'

export function saveStudy<Kind extends StudyKind>(
  store: Store,
  kind: Kind,
  study: Studies[Kind],
): Studies[Kind] {
  const { id } = store.run('INSERT INTO sweeps (kind, sweep) VALUES (:kind, :study)', {
    kind,
    study: JSON.stringify(study),
  })
  return { ...study, id }
}

/** Newest first. */
export function listStudies<Kind extends StudyKind>(store: Store, kind: Kind): Studies[Kind][] {
  return intactRows<{ id: number; sweep: Studies[Kind]; bestRunId: number | null }>(
    store,
    `SELECT id, ${asBytes('sweep')}, (SELECT id FROM runs WHERE id = sweep ->> 'bestRunId') AS bestRunId
     FROM sweeps WHERE kind = :kind AND json_valid(sweep) ORDER BY id DESC`,
    { kind },
  ).map(({ sweep, id, bestRunId }) => ({ ...sweep, id, ...(kind === 'sweep' && { bestRunId }) }))
}

export function deleteStudy(store: Store, id: number): void {
  store.run('DELETE FROM sweeps WHERE id = :id', { id })
}
