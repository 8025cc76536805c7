/** The notebook: every finished run, with its lineage. */
import type { Notebook, Run, RunSummary } from '#shared/api/runs'
import { roundLabel } from '#shared/contest/suite'
import { headlineOf } from '#shared/contest/score'
import { UserError } from '#shared/errors'
import type { Store } from './store'

type Detail = Omit<Run, keyof RunSummary>

export type NewRun = Detail &
  Partial<Notebook> &
  Pick<RunSummary, 'name' | 'source' | 'suiteLabel' | 'backend' | 'fingerprint'>

const sparklinePoints = 16
const summaryColumns = 'id, parent_id AS parentId, name, hypothesis, note, mark, summary'
type Row = Notebook & { id: number; summary: string }

function sparklineOf(layers: number[]): number[] {
  const count = Math.min(sparklinePoints, layers.length)
  return Array.from({ length: count }, (_, point) => {
    const mse = layers[Math.round((point * (layers.length - 1)) / Math.max(1, count - 1))]
    return Number(Math.log10(Math.max(mse, 1e-30)).toFixed(2))
  })
}

function missing(id: number): never {
  throw new UserError(`There is no run ${id}.`)
}

function summaryFrom({ summary, ...columns }: Row): RunSummary {
  return Object.assign(JSON.parse(summary) as RunSummary, columns)
}

export function saveRun(store: Store, run: NewRun): Run {
  const { name, parentId = null, hypothesis = '', note = '', mark = null } = run
  const { round, request, bill, score, seconds, source, suiteLabel, backend, fingerprint } = run
  const summary: Omit<RunSummary, keyof Notebook | 'id'> = {
    ...headlineOf(score),
    ...{ source, suiteLabel, backend, fingerprint },
    createdAt: new Date().toISOString(),
    roundLabel: roundLabel(round),
    mlpCount: score.mlps.length,
    repeats: score.mlps.reduce((most, mlp) => Math.max(most, mlp.drawMse.length), 1),
    fitted: score.notices.some(({ kind }) => kind === 'fitted'),
    sparkline: sparklineOf(score.layers.official),
  }
  const detail: Detail = { round, request, bill, score, seconds }
  return store.transaction(() => {
    // The parent may have been deleted while this ran, which must not cost the run.
    const { id } = store.run(
      `INSERT INTO runs (parent_id, name, hypothesis, note, mark, summary)
       VALUES ((SELECT id FROM runs WHERE id = :parentId), :name, :hypothesis, :note, :mark, :summary)`,
      { parentId, name, hypothesis, note, mark, summary: JSON.stringify(summary) },
    )
    store.run('INSERT INTO run_details (id, detail) VALUES (:id, :detail)', {
      id,
      detail: JSON.stringify(detail),
    })
    return { ...getSummary(store, id), ...detail }
  })
}

/** Calls back soon after another process changes a run. Gives the stop function. */
export function watchRuns(store: Store, onChange: () => void): () => void {
  let seen: number | undefined
  return store.watchOthers(() => {
    const before = seen
    seen = store.get<{ revision: number }>('SELECT revision FROM notebook_revision')!.revision
    if (seen !== before) onChange()
  })
}

/** Newest first. */
export function listRuns(store: Store, limit = -1): RunSummary[] {
  return store
    .all<Row>(`SELECT ${summaryColumns} FROM runs ORDER BY id DESC LIMIT :limit`, { limit })
    .map(summaryFrom)
}

export function getSummary(store: Store, id: number): RunSummary {
  const row = store.get<Row>(`SELECT ${summaryColumns} FROM runs WHERE id = :id`, { id })
  return row ? summaryFrom(row) : missing(id)
}

export function findRun(store: Store, id: number): Run | undefined {
  const row = store.get<Row & { detail: string }>(
    `SELECT ${summaryColumns}, detail FROM runs JOIN run_details USING (id) WHERE id = :id`,
    { id },
  )
  if (!row) return undefined
  const { detail, ...rest } = row
  return { ...summaryFrom(rest), ...(JSON.parse(detail) as Detail) }
}

export function getRun(store: Store, id: number): Run {
  return findRun(store, id) ?? missing(id)
}

/** Changes only the fields given, so that two people can edit one run. */
export function annotateRun(store: Store, id: number, change: Partial<Notebook>): RunSummary {
  return store.transaction(() => {
    const old = getSummary(store, id)
    const { name = old.name, parentId = old.parentId, hypothesis = old.hypothesis } = change
    const { note = old.note, mark = old.mark } = change
    for (let ancestor = parentId; ancestor !== null; ancestor = getSummary(store, ancestor).parentId)
      if (ancestor === id) throw new UserError(`Run ${id} cannot descend from itself.`)
    store.run(
      `UPDATE runs SET name = :name, parent_id = :parentId, hypothesis = :hypothesis, note = :note, mark = :mark
       WHERE id = :id`,
      { id, name, parentId, hypothesis, note, mark },
    )
    return getSummary(store, id)
  })
}

/** Their children pass to their parents. */
export function deleteRuns(store: Store, ids: readonly number[]): void {
  store.transaction(() => {
    for (const id of ids) {
      store.run(
        'UPDATE runs SET parent_id = (SELECT parent_id FROM runs WHERE id = :id) WHERE parent_id = :id',
        { id },
      )
      store.run('DELETE FROM runs WHERE id = :id', { id })
    }
  })
}
