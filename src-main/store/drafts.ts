/** The pipelines that pages edit. No page writes over what another has open, or has changed since it looked. */
import { randomUUID } from 'node:crypto'
import type { Draft, DraftToSave, SavedDraft } from '#shared/api/workspace'
import { UserError } from '#shared/errors'
import { keepArraysOf } from './arrays'
import { asBytes, intactRows } from './intact'
import { isAnotherProcess } from './processes'
import type { Store } from './store'

/** Drafts with no unsaved work stay for a while, so that a file or preset finds its last run again. */
const mostUnedited = 50

interface Holder {
  pid: number | null
  /** The connection to the page that has it open. */
  page: string | null
}

type Row = Omit<Draft, 'isEdited' | 'isOpenElsewhere'> & Holder & { edited: number }

function isElsewhere({ pid, page }: Holder, caller: string | null): boolean {
  return page !== null && page !== caller && (pid === process.pid || isAnotherProcess(pid!))
}

/** Newest first. */
export function listDrafts(store: Store, caller: string | null): Draft[] {
  return intactRows<Row>(
    store,
    `SELECT id, ${asBytes('pipeline')}, ${asBytes('fields')}, path, edited,
         run_id AS runId, writer, pid, page, updated_at AS updatedAt
       FROM drafts ORDER BY updated_at DESC, rowid DESC`,
  ).map(({ edited, pid, page, ...columns }) => ({
    ...columns,
    isEdited: edited === 1,
    isOpenElsewhere: isElsewhere({ pid, page }, caller),
  }))
}

export function saveDraft(store: Store, draft: DraftToSave, caller: string | null): SavedDraft {
  const { writer, path } = draft
  return store.transaction(() => {
    keepArraysOf(store, draft.pipeline)
    const old = store.get<Holder & Pick<Draft, 'writer' | 'runId'>>(
      'SELECT writer, run_id AS runId, pid, page FROM drafts WHERE id = :id',
      { id: draft.id },
    )
    const isMine = old?.writer === writer || (old?.writer === draft.after && !isElsewhere(old, caller))
    const id = !old || isMine ? draft.id : randomUUID()
    // A run may have ended while the page was not looking.
    const runId = Math.max(draft.runId ?? 0, (isMine && old!.runId) || 0) || null
    store.run(
      `INSERT INTO drafts (id, pipeline, path, edited, fields, run_id, writer, updated_at)
       VALUES (:id, :pipeline, :path, :edited, :fields, :runId, :writer, :now)
       ON CONFLICT (id) DO UPDATE SET (pipeline, path, edited, fields, run_id, writer, updated_at) =
         (:pipeline, :path, :edited, :fields, :runId, :writer, :now)`,
      {
        ...{ id, path, runId, writer },
        pipeline: JSON.stringify(draft.pipeline),
        fields: JSON.stringify(draft.fields),
        edited: Number(draft.isEdited),
        now: new Date().toISOString(),
      },
    )
    if (draft.isOpen) {
      releaseDraft(store, caller)
      store.run('UPDATE drafts SET pid = :pid, page = :caller WHERE id = :id', {
        id,
        caller,
        pid: process.pid,
      })
    }
    store.run(
      `DELETE FROM drafts WHERE id IN (
         SELECT id FROM drafts WHERE NOT edited AND json_valid(fields) AND coalesce(fields ->> 'hypothesis', '') = ''
         ORDER BY updated_at DESC LIMIT -1 OFFSET ${mostUnedited})`,
    )
    return { id, runId }
  })
}

/** That page no longer has a draft open. */
export function releaseDraft(store: Store, page: string | null): void {
  store.run('UPDATE drafts SET pid = NULL, page = NULL WHERE page = :page', { page })
}

export function deleteDrafts(store: Store, drafts: readonly Draft[]): void {
  for (const { id, pipeline, isOpenElsewhere } of drafts) {
    if (isOpenElsewhere) throw new UserError(`“${pipeline.name}” is open in another window.`)
    store.run('DELETE FROM drafts WHERE id = :id', { id })
  }
}

/** Null where it has none, or that run is deleted. */
export function lastRunOf(store: Store, id: string): number | null {
  const sql = 'SELECT runs.id FROM drafts JOIN runs ON runs.id = run_id WHERE drafts.id = :id'
  return store.get<{ id: number }>(sql, { id })?.id ?? null
}

export function setLastRun(store: Store, id: string, runId: number): void {
  store.run('UPDATE drafts SET run_id = :runId WHERE id = :id', { id, runId })
}
