/** Small computed values, shared by every process that uses one home folder. The oldest make way for new ones. */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { bytesOf } from '../../files/arrays'
import { sealed, unsealed } from '../../files/digest'
import { Store } from '../../store/store'

// `position` counts the bytes ever written, so the table is a ring.
const migrations = [
  'CREATE TABLE cached (position INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, data BLOB NOT NULL)',
]

export class ValueCache {
  private readonly store: Store

  constructor(
    home: string,
    private readonly capacityBytes = 256e6,
  ) {
    this.store = new Store(join(home, 'cache.db'), migrations)
  }

  /** A value that fails its checksum is missing, so it is computed again and replaced. */
  get(key: string): ArrayBuffer | undefined {
    const row = this.optional(() =>
      this.store.get<{ data: ArrayBuffer | null }>(
        'SELECT CAST(data AS BLOB) AS data FROM cached WHERE key = :key',
        { key },
      ),
    )
    const bytes = row?.data && unsealed(Buffer.from(row.data), key)
    return bytes ? new Uint8Array(bytes).buffer : undefined
  }

  put(values: readonly [key: string, data: ArrayBufferView][]): void {
    const end = '(SELECT coalesce(max(position), 0) FROM cached)'
    this.optional(() =>
      this.store.quickTransaction(() => {
        for (const [key, data] of values)
          this.store.run(
            `REPLACE INTO cached (position, key, data) VALUES (${end} + length(:data) + length(:key), :key, :data)`,
            { key, data: sealed(bytesOf(data), key) },
          )
        this.store.run(`DELETE FROM cached WHERE position <= ${end} - :capacity`, {
          capacity: this.capacityBytes,
        })
      }),
    )
  }

  close(): void {
    this.store.close()
  }

  /** Whatever cannot be read or written is computed again. A cache that fails, damaged or out of room, starts afresh. */
  private optional<Result>(work: () => Result): Result | undefined {
    try {
      return work()
    } catch {
      try {
        this.store.close()
        for (const suffix of ['', '-wal', '-shm']) rmSync(this.store.path + suffix, { force: true })
      } catch {
        // In a folder that cannot be written, there is no cache.
      }
      return undefined
    }
  }
}
