import type { Setting, workspaceMethods } from '#shared/api/workspace'
import { UserError } from '#shared/errors'
import { listDeletions, undoable, undoDeletion } from '../../store/deletions'
import { deleteDrafts, listDrafts, saveDraft } from '../../store/drafts'
import { asBytes, intactRows } from '../../store/intact'
import type { Handlers } from './handler'

export const workspaceHandlers: Handlers<typeof workspaceMethods> = {
  listDrafts: (_, { store }, page) => listDrafts(store, page),
  saveDraft: (draft, { store }, page) => saveDraft(store, draft, page),

  deleteDrafts: ({ ids }, { store }, page) => {
    const drafts = listDrafts(store, page).filter(({ id }) => ids.includes(id))
    if (drafts.length === 0) throw new UserError('There is no such draft.')
    const names = new Set(drafts.map(({ pipeline }) => `“${pipeline.name}”`))
    return undoable(store, `the draft ${[...names].join(', ')}`, () => deleteDrafts(store, drafts))
  },

  listDeletions: (_, { store }) => listDeletions(store),

  undoDeletion: ({ id }, { store, emit }) => {
    const undone = undoDeletion(store, id)
    emit({ type: 'runs' })
    return undone
  },

  getSettings: (_, { store }) =>
    Object.fromEntries(
      intactRows<{ key: string; value: Setting }>(store, `SELECT key, ${asBytes('value')} FROM settings`).map(
        ({ key, value }) => [key, value],
      ),
    ),

  setSetting: ({ key, value }, { store }) => {
    if (value === null) store.run('DELETE FROM settings WHERE key = :key', { key })
    else
      store.run('REPLACE INTO settings (key, value) VALUES (:key, :value)', {
        key,
        value: JSON.stringify(value),
      })
    return null
  },
}
