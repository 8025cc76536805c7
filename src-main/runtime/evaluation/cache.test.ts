import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { Store } from '../../store/store'
import { ValueCache } from './cache'

const values = Array.from({ length: 4 }, (_, key) => [
  `key ${key}`,
  new Float32Array(500).map((_, at) => at + key),
])

test('damage anywhere in the cache costs values, never changes one, and is mended by the next write', () => {
  const home = scratchFolder()
  const whole = new ValueCache(home)
  onTestFinished(() => whole.close())
  whole.put(values)
  const copier = new Store(join(home, 'cache.db'), [''])
  copier.all('PRAGMA wal_checkpoint(TRUNCATE)')
  copier.close()
  const bytes = readFileSync(join(home, 'cache.db'))
  const pages = Array.from({ length: bytes.length / 4096 }, (_, page) => 4096 * page)
  let lost = 0
  for (const place of pages.flatMap((start) =>
    [0, 16, 100, 2500, 4000, 4080].map((offset) => start + offset),
  )) {
    const folder = scratchFolder()
    writeFileSync(join(folder, 'cache.db'), Buffer.from(bytes).fill(0, place, place + 16))
    const cache = new ValueCache(folder)
    const held = () => values.map(([key]) => cache.get(key))
    held().forEach((data, at) => (data ? expect(data).toEqual(values[at][1].buffer) : lost++))
    // A write may be what finds the damage.
    cache.put(values)
    cache.put(values)
    expect(held(), `at ${place}`).toEqual(values.map(([, data]) => data.buffer))
    cache.close()
  }
  expect(lost).toBeGreaterThan(10)
})
