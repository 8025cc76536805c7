/**
 * One undo for whatever is deleted. While a deletion runs, triggers on every table write down the SQL that
 * reverses each change, cascades included, as in https://sqlite.org/undoredo.html.
 */
import { DELETIONS_KEPT_DAYS, type Deletion } from '#shared/api/workspace'
import { messageOf, UserError } from '#shared/errors'
import type { Store } from './store'

const unwatched = ['deletions', 'deletion_steps', 'notebook_revision']
const columns = 'id, label, deleted_at AS deletedAt'

interface Table {
  name: string
  columns: string[]
  keys: string[]
}

function tablesOf(store: Store): Table[] {
  return store
    .all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    .filter(({ name }) => !unwatched.includes(name))
    .map(({ name }) => {
      const all = store.all<{ name: string; pk: number }>('SELECT name, pk FROM pragma_table_info(:name)', {
        name,
      })
      const quoted = (some: typeof all): string[] => some.map((column) => `"${column.name}"`)
      return { name, columns: quoted(all), keys: quoted(all.filter(({ pk }) => pk > 0)) }
    })
}

/** By name. A changed value is put back only if nothing has changed it since. */
function triggersOf({ name, columns, keys }: Table, id: number): [string, string][] {
  const step = (sql: string): string =>
    `BEGIN INSERT INTO deletion_steps (deletion_id, sql) VALUES (${id}, ${sql}); END`
  const value = (row: 'old' | 'new', column: string): string => `' || quote(${row}.${column}) || '`
  const values = columns.map((column) => value('old', column))
  const deleted = step(`'INSERT INTO ${name} (${columns.join()}) VALUES (${values.join()})'`)
  const updated = (column: string): string => {
    const same = [...keys, column].map((each) => `${each} IS ${value('new', each)}`)
    return step(`'UPDATE ${name} SET ${column} = ${value('old', column)} WHERE ${same.join(' AND ')}'`)
  }
  return [
    [`undo_${name}`, `AFTER DELETE ON ${name} ${deleted}`],
    ...columns.map((column, at): [string, string] => [
      `undo_${name}_${at}`,
      `AFTER UPDATE OF ${column} ON ${name} ${updated(column)}`,
    ]),
  ]
}

/** Runs `remove`, which deletes and updates rows, so that `undoDeletion` can reverse it. `label` names what goes. */
export function undoable(store: Store, label: string, remove: () => void): Deletion {
  return store.transaction(() => {
    store.run('DELETE FROM deletions WHERE deleted_at < :oldest', {
      oldest: new Date(Date.now() - DELETIONS_KEPT_DAYS * 86_400_000).toISOString(),
    })
    const deletedAt = new Date().toISOString()
    const { id } = store.run('INSERT INTO deletions (label, deleted_at) VALUES (:label, :deletedAt)', {
      label,
      deletedAt,
    })
    // If `remove` throws, the rollback takes these away.
    const triggers = tablesOf(store).flatMap((table) => triggersOf(table, id))
    for (const [name, body] of triggers) store.exec(`CREATE TEMP TRIGGER ${name} ${body}`)
    remove()
    for (const [name] of triggers) store.exec(`DROP TRIGGER ${name}`)
    return { id, label, deletedAt }
  })
}

/** Newest first. */
export function listDeletions(store: Store): Deletion[] {
  return store.all<Deletion>(`SELECT ${columns} FROM deletions ORDER BY id DESC`)
}

/** The latest, unless another is named. All of it comes back, or none. */
export function undoDeletion(store: Store, id?: number): Deletion {
  const deletion = listDeletions(store).find((each) => each.id === (id ?? each.id))
  if (!deletion) throw new UserError(id ? `There is no deletion ${id} to undo.` : 'There is nothing to undo.')
  const which = { id: deletion.id }
  try {
    store.transaction(() => {
      store.exec('PRAGMA defer_foreign_keys = ON')
      const steps = 'SELECT sql FROM deletion_steps WHERE deletion_id = :id ORDER BY id DESC'
      for (const { sql } of store.all<{ sql: string }>(steps, which)) store.exec(sql)
      store.run('DELETE FROM deletions WHERE id = :id', which)
    })
  } catch (error) {
    const cause = conflicts.find(([pattern]) => pattern.test(messageOf(error)))?.[1]
    throw cause ? new UserError(`Cannot bring back ${deletion.label}: ${cause}`) : error
  }
  return deletion
}

const conflicts: [RegExp, string][] = [
  [/FOREIGN KEY/, 'it refers to something that was deleted later. Undo that first.'],
  [/UNIQUE/, 'it has been made again since. Delete the new one first.'],
]
