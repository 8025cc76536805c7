import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { nodeEntry } from '../paths'
import { Store } from './store'

const first = 'CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, data BLOB)'
const fresh = (migrations = [first]) => new Store(join(scratchFolder(), 'test.db'), migrations)

/** Node's arguments for a script that has the store at `path` as `store`. */
const script = (path: string, body: string) => [
  ...nodeEntry('worker').execArgv,
  '--input-type=module',
  '-e',
  `import { Store } from ${JSON.stringify(join(import.meta.dirname, 'store.ts'))}
   const store = new Store(${JSON.stringify(path)}, [${JSON.stringify(first)}]); ${body}`,
]

test('typed arrays, nulls and whole numbers round-trip', () => {
  const store = fresh()
  const data = new Float32Array([1, 2.5, -3, 4]).subarray(1, 3)
  store.run('INSERT INTO t (n, data) VALUES (:n, :data)', { n: 2 ** 41, data })
  store.run('INSERT INTO t (n) VALUES (:n)', { n: null })
  const rows = store.all<{ n: number; data: ArrayBuffer }>('SELECT n, data FROM t')
  expect([rows[0].n, [...new Float32Array(rows[0].data)], rows[1]]).toEqual([
    2 ** 41,
    [2.5, -3],
    { n: null, data: null },
  ])
})

test('a failed transaction leaves nothing, with what was nested in it', () => {
  const store = fresh()
  const work = () => {
    store.transaction(() => store.run('INSERT INTO t (n) VALUES (1)'))
    throw new Error('no')
  }
  expect(() => store.transaction(work)).toThrow('no')
  expect(store.all('SELECT * FROM t')).toEqual([])
})

test('an older store is migrated, and a newer or damaged one is refused', () => {
  const old = fresh()
  old.run('INSERT INTO t (n) VALUES (7)')
  const next = new Store(old.path, [first, "ALTER TABLE t ADD note TEXT DEFAULT ''"])
  expect(next.all('SELECT n, note FROM t')).toEqual([{ n: 7, note: '' }])
  expect(() => new Store(old.path, [first]).all('SELECT * FROM t')).toThrow(/newer Whetstone/)
  const damaged = fresh()
  writeFileSync(damaged.path, 'not a store '.repeat(100))
  expect(() => damaged.all('SELECT * FROM t')).toThrow(/damaged/)
})

test('a full disk gets a clear message and loses nothing', () => {
  const store = fresh()
  store.run('INSERT INTO t (n) VALUES (1)')
  store.all('PRAGMA max_page_count = 10')
  const write = () => store.run('INSERT INTO t (data) VALUES (:data)', { data: new Uint8Array(1e6) })
  expect(() => store.transaction(write)).toThrow(/disk is full/)
  store.run('INSERT INTO t (n) VALUES (2)')
  expect(store.all('SELECT n FROM t')).toEqual([{ n: 1 }, { n: 2 }])
})

test('three processes make one store and write to it at once', async () => {
  const store = fresh()
  const count = `for (let i = 0; i < 40; i++) store.transaction(() =>
    store.run('INSERT INTO t (n) VALUES (:n)', { n: store.get('SELECT count(*) AS n FROM t').n }))`
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, script(store.path, count))))
  expect(store.get('SELECT count(DISTINCT n) AS n FROM t')).toEqual({ n: 120 })
})

test('a kill keeps what was committed and drops the rest', async () => {
  const store = fresh()
  const body = `store.quickTransaction(() => store.run('INSERT INTO t (n) VALUES (1)'))
    store.transaction(() => { store.run('INSERT INTO t (n) VALUES (2)'); process.kill(process.pid, 'SIGKILL') })`
  await once(spawn(process.execPath, script(store.path, body)), 'exit')
  expect(store.all('SELECT n FROM t')).toEqual([{ n: 1 }])
})
