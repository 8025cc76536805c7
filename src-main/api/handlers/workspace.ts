import type { Draft, Setting, workspaceMethods } from '#shared/api/workspace'
import type { Handlers } from './handler'

export const workspaceHandlers: Handlers<typeof workspaceMethods> = {
  listDrafts: (_, { store }) =>
    store
      .all<Omit<Draft, 'pipeline'> & { pipeline: string }>(
        'SELECT id, pipeline, path, updated_at AS updatedAt FROM drafts ORDER BY updated_at DESC, rowid DESC',
      )
      .map((row) => ({ ...row, pipeline: JSON.parse(row.pipeline) as Draft['pipeline'] })),

  saveDraft: ({ id, pipeline, path }, { store }) => {
    store.run('REPLACE INTO drafts (id, pipeline, path, updated_at) VALUES (:id, :pipeline, :path, :now)', {
      id,
      pipeline: JSON.stringify(pipeline),
      path,
      now: new Date().toISOString(),
    })
    return null
  },

  deleteDraft: ({ id }, { store }) => {
    store.run('DELETE FROM drafts WHERE id = :id', { id })
    return null
  },

  getSettings: (_, { store }) =>
    Object.fromEntries(
      store
        .all<{ key: string; value: string }>('SELECT key, value FROM settings')
        .map(({ key, value }) => [key, JSON.parse(value) as Setting]),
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
