/** Small computed values, shared by every process that uses one home folder. The oldest make way for new ones. */
import { join } from 'node:path'
import { UserError } from '#shared/errors'
import type { Data } from '../../backends/backend'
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

  get(key: string): ArrayBuffer | undefined {
    return optional(() =>
      this.store.get<{ data: ArrayBuffer }>('SELECT data FROM cached WHERE key = :key', { key }),
    )?.data
  }

  put(values: readonly [key: string, data: Data][]): void {
    const end = '(SELECT coalesce(max(position), 0) FROM cached)'
    optional(() =>
      this.store.quickTransaction(() => {
        for (const [key, data] of values)
          this.store.run(
            `REPLACE INTO cached (position, key, data) VALUES (${end} + length(:data) + length(:key), :key, :data)`,
            { key, data },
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
}

/** Whatever the cache cannot read or write, on a full disk say, is computed again. */
function optional<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof UserError) return undefined
    throw error
  }
}
