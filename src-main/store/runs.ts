/** The notebook: every finished run, with its lineage. */
import type { Notebook, Run, RunSummary } from '#shared/api/runs'
import { roundLabel } from '#shared/contest/suite'
import { headlineOf } from '#shared/contest/score'
import { UserError } from '#shared/errors'
import { keepArraysOf } from './arrays'
import { asBytes, jsonIn } from './intact'
import type { Store } from './store'

type Detail = Omit<Run, keyof RunSummary>

export type NewRun = Detail &
  Partial<Notebook> &
  Pick<RunSummary, 'name' | 'source' | 'suiteLabel' | 'backend' | 'fingerprint'>

const sparklinePoints = 16
const notebookJson =
  "json_object('parentId', parent_id, 'name', name, 'hypothesis', hypothesis, 'note', note, 'mark', mark)"
const summaryColumns = `id, ${asBytes(notebookJson, 'notebook')}, ${asBytes('summary')}`
type Row = { id: number; notebook: ArrayBuffer; summary: ArrayBuffer }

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

function damaged(id: number): never {
  throw new UserError(`Run ${id} is damaged, and cannot be read. To be rid of it: whetstone delete ${id}`)
}

/** Undefined if it is damaged. */
function summaryFrom({ id, notebook, summary }: Row): RunSummary | undefined {
  const [figures, words] = [jsonIn<RunSummary>(summary), jsonIn<Notebook>(notebook)]
  return figures && words && Object.assign(figures, { id }, words)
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
    if (request) keepArraysOf(store, request.pipeline)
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

/** A run at a time, for a file with a damaged page, which fails every query that passes through it. */
function rowsOneByOne(store: Store, limit: number, onDamaged: (id: number) => void): Row[] {
  const rows: Row[] = []
  const { seq } = store.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'runs'")!
  for (let id = seq; id > 0 && rows.length !== limit; id--) {
    try {
      rows.push(...store.all<Row>(`SELECT ${summaryColumns} FROM runs WHERE id = :id`, { id }))
    } catch {
      onDamaged(id)
    }
  }
  return rows
}

/** Newest first, without those that are damaged. */
export function listRuns(store: Store, limit = -1, onDamaged: (id: number) => void = () => {}): RunSummary[] {
  let rows: Row[]
  try {
    rows = store.all<Row>(`SELECT ${summaryColumns} FROM runs ORDER BY id DESC LIMIT :limit`, { limit })
  } catch {
    rows = rowsOneByOne(store, limit, onDamaged)
  }
  return rows.flatMap((row) => summaryFrom(row) ?? (onDamaged(row.id), []))
}

function rowOf(store: Store, id: number): Row {
  return store.get<Row>(`SELECT ${summaryColumns} FROM runs WHERE id = :id`, { id }) ?? missing(id)
}

export function getSummary(store: Store, id: number): RunSummary {
  return summaryFrom(rowOf(store, id)) ?? damaged(id)
}

/** Even of a damaged run, which can still be deleted. */
export function nameOfRun(store: Store, id: number): string {
  return summaryFrom(rowOf(store, id))?.name ?? '(damaged)'
}

export function findRun(store: Store, id: number): Run | undefined {
  const row = store.get<Row & { detail: ArrayBuffer }>(
    `SELECT ${summaryColumns}, ${asBytes('detail')} FROM runs JOIN run_details USING (id) WHERE id = :id`,
    { id },
  )
  return row && { ...(summaryFrom(row) ?? damaged(id)), ...(jsonIn<Detail>(row.detail) ?? damaged(id)) }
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
