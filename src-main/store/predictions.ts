/** What users' Python estimators gave in a run. Unlike a block's, it cannot be made again without their leave. */
import { sealed, unsealed } from '../files/digest'
import type { Store } from './store'

/** For one run: about 750 MLPs of Phase 2. */
const mostBytes = 64 * 2 ** 20

/** The first of them, as far as there is room. */
export function keepPredictions(
  store: Store,
  runId: number,
  values: Iterable<[key: string, value: unknown]>,
): void {
  let bytes = 0
  for (const [key, value] of values) {
    const data = sealed(Buffer.from(JSON.stringify(value)), key)
    if ((bytes += data.length) > mostBytes) return
    store.run('REPLACE INTO run_predictions (run_id, key, data) VALUES (:runId, :key, :data)', {
      runId,
      key,
      data,
    })
  }
}

export function storedPrediction<Value>(store: Store, runId: number, key: string): Value | undefined {
  const row = store.get<{ data: ArrayBuffer }>(
    'SELECT CAST(data AS BLOB) AS data FROM run_predictions WHERE run_id = :runId AND key = :key',
    { runId, key },
  )
  const bytes = row && unsealed(Buffer.from(row.data), key)
  return bytes && JSON.parse(bytes.toString())
}
