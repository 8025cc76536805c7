/** Lists and deletes the ground truth at hand. */
import { statSync } from 'node:fs'
import type { TruthEntry } from '#shared/api/truth'
import { miniSeeds } from '#shared/contest/mini'
import type { Truth } from '#shared/contest/truth'
import type { Store } from '../store/store'
import { officialTruthOf, type PlainTally } from './bake-official'
import { shippedKeys, shippedPath, shippedTally } from './shipped'
import { loadState, loadTally } from './storage'
import { truthOf } from './tally'

function entryOf(key: string, truth: Truth, shipped: boolean): Omit<TruthEntry, 'bytes'> {
  const [, source, origin, official] = key.split('/')
  const [seed, index] = origin.split('.')
  const names: Record<string, string> = {
    suite: `Seed ${seed}, MLP ${Number(index) + 1}`,
    root: miniSeeds.includes(seed) ? `mini row ${miniSeeds.indexOf(seed)}` : `MLP seed ${seed}`,
    file: `Dataset row ${origin.slice(0, 8)}`,
  }
  const { groups, noiseFloors, samples } = truth
  const shape = { width: groups[0].length, depth: noiseFloors.length }
  return {
    key,
    name: names[source],
    ...shape,
    kind: official ? 'official' : 'fast',
    noiseFloor: noiseFloors.at(-1)!,
    samples,
    shipped,
  }
}

export function listTruths(store: Store): TruthEntry[] {
  const stored = store.all<{ key: string; bytes: number }>('SELECT key, length(state) AS bytes FROM truths')
  const sizes = new Map(stored.map(({ key, bytes }) => [key, bytes]))
  const { compare } = new Intl.Collator('en', { numeric: true })
  return [...new Set([...shippedKeys(), ...sizes.keys()])]
    .map((key) => {
      if (key.includes('/official/'))
        return entryOf(key, officialTruthOf(loadState<PlainTally>(store, key)!, true), false)
      const tally = loadTally(store, key)!
      return entryOf(key, truthOf(tally, true), tally.points === shippedTally(key)?.points)
    })
    .map((entry) => ({ ...entry, bytes: sizes.get(entry.key) ?? statSync(shippedPath(entry.key)).size }))
    .sort((a, b) => a.width - b.width || a.depth - b.depth || compare(a.name, b.name))
}

export function deleteTruths(store: Store, keys: readonly string[]): void {
  store.transaction(() => {
    for (const key of keys) {
      store.run('DELETE FROM truths WHERE key = :key', { key })
      store.run('DELETE FROM truth_pieces WHERE mlp = :key', { key })
    }
  })
}
