/** The list of datasets that have been opened or written here. */
import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { DatasetEntry } from '#shared/api/interop'
import { mean, sum } from '#shared/contest/statistics'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { asBytes, intactRows } from '../../store/intact'
import type { Store } from '../../store/store'
import { cacheFolder, parseHubAddress } from './address'
import { folderFiles } from './files'
import { loadDataset, type DatasetChoice } from './load'

function bytesHeld(home: string, source: string): number {
  const address = parseHubAddress(source)
  if (!address) return sum(Object.values(folderFiles(source).sizes))
  const folder = cacheFolder(home, address)
  const stats = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) =>
    statSync(join(folder, name)),
  )
  return sum(stats.filter((stat) => stat.isFile()).map(({ size }) => size))
}

export async function openDataset(
  services: Services,
  choice: DatasetChoice,
  watcher: Watcher,
): Promise<DatasetEntry> {
  const { home, store } = services
  const { source, split, splits, width, depth, protocol, rows, notice } = await loadDataset(choice, {
    ...services,
    ...watcher,
  })
  const hasTruth = rows[0].means !== undefined
  const entry: DatasetEntry = {
    ...{ source, split, width, depth, protocol, notice },
    otherSplits: splits.map(({ name }) => name).filter((name) => name !== split),
    mlpCount: rows.length,
    truth: hasTruth
      ? {
          samples: mean(rows.map((row) => row.samples)),
          noiseFloor: mean(rows.map((row) => row.finalVariance / row.samples)),
        }
      : null,
    bytes: hasTruth ? bytesHeld(home, source) : 0,
  }
  store.run('REPLACE INTO datasets (source, split, entry) VALUES (:source, :split, :entry)', {
    source,
    split,
    entry: JSON.stringify(entry),
  })
  return entry
}

export function listDatasets(store: Store): DatasetEntry[] {
  const sql = `SELECT ${asBytes('entry')} FROM datasets ORDER BY rowid DESC`
  return intactRows<{ entry: DatasetEntry }>(store, sql).map(({ entry }) => entry)
}

/** Splits share their downloads, which go with the last of them. */
export function forgetDataset({ home, store }: Services, source: string, split: string): void {
  store.run('DELETE FROM datasets WHERE source = :source AND split = :split', { source, split })
  const address = parseHubAddress(source)
  if (address && !listDatasets(store).some((entry) => entry.source === source))
    rmSync(cacheFolder(home, address), { recursive: true, force: true })
}
