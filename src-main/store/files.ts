/** The files that runs and studies were made from. Each content is kept once, by its hash, and is never deleted. */
import { UserError } from '#shared/errors'
import { sha256 } from '../files/digest'
import type { Store } from './store'

export interface RunFile {
  /** Where it was read from, which decides whether it may run again. */
  folder: string
  /** Its path within that folder. */
  name: string
  hash: string
}

export function keepFile(store: Store, data: Uint8Array): string {
  const hash = sha256(data)
  store.run(
    'INSERT INTO files (hash, data) VALUES (:hash, :data) ON CONFLICT DO UPDATE SET data = :data WHERE data IS NOT :data',
    { hash, data },
  )
  return hash
}

export function readFile(store: Store, { name, hash }: Pick<RunFile, 'name' | 'hash'>): Buffer {
  const row = store.get<{ data: ArrayBuffer }>('SELECT data FROM files WHERE hash = :hash', { hash })
  const data = row && Buffer.from(row.data)
  if (data && sha256(data) === hash) return data
  throw new UserError(`The stored copy of ${name} is ${data ? 'damaged' : 'missing'}.`)
}

type NewFile = Omit<RunFile, 'hash'> & { data: Uint8Array }

export function keepRunFiles(store: Store, runId: number, files: readonly NewFile[]): void {
  for (const { folder, name, data } of files)
    store.run('REPLACE INTO run_files (run_id, folder, name, hash) VALUES (:runId, :folder, :name, :hash)', {
      ...{ runId, folder, name },
      hash: keepFile(store, data),
    })
}

export function keepStudyFiles(store: Store, files: readonly NewFile[]): void {
  for (const { folder, name, data } of files)
    store.run('REPLACE INTO study_files (hash, name, folder) VALUES (:hash, :name, :folder)', {
      folder,
      name,
      hash: keepFile(store, data),
    })
}

export function filesOfRun(store: Store, runId: number): RunFile[] {
  return store.all<RunFile>('SELECT folder, name, hash FROM run_files WHERE run_id = :runId ORDER BY name', {
    runId,
  })
}

/** Every folder from which runs and studies, even deleted ones, read all of these files, given as hashes by name. */
export function originsOf(store: Store, hashes: Record<string, string>): string[] {
  const [first = [], ...others] = Object.entries(hashes).map(([name, hash]) =>
    store
      .all<{ folder: string }>(
        `SELECT folder FROM run_files WHERE hash = :hash AND name = :name
         UNION SELECT folder FROM study_files WHERE hash = :hash AND name = :name`,
        {
          hash,
          name,
        },
      )
      .map(({ folder }) => folder),
  )
  return first.filter((folder) => others.every((folders) => folders.includes(folder)))
}
