import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { mlpKey, rootMlp } from '#shared/contest/seeds'
import { commandLine, jsonOf, kill, patience, piecesStored, start, whetstone } from '#test/commands'
import { scratchFolder } from '#test/scratch'
import { listRuns } from '../store/runs'
import { openStore } from '../store/store'

const suite = '--width 24 --depth 3 --mlp-seeds 11 --backend cpu --n-samples 1e7'.split(' ')
const key = mlpKey(rootMlp({ width: 24, depth: 3 }, '11'))
const run = ['run', 'covariance', ...suite]
let undisturbed: Promise<{ results: object }> | undefined
const expected = async () => (await (undisturbed ??= jsonOf(whetstone(run)))).results

function newStore() {
  const home = scratchFolder()
  const store = openStore(home)
  onTestFinished(() => store.close())
  return { home, store }
}

test('two commands on one store, killed at random moments, lose nothing', { timeout: 240_000 }, async () => {
  const { home, store } = newStore()
  for (const pause of fc.sample(fc.nat(40), { seed: 8, numRuns: 2 })) {
    const before = piecesStored(store, key)
    const commands = [0, 1].map(() => whetstone(['bake', ...suite, '--cores', '1'], home))
    await vi.waitUntil(() => piecesStored(store, key) >= before + 3, patience)
    await delay(pause)
    const stored = piecesStored(store, key)
    await Promise.all(commands.map(kill))
    expect(piecesStored(store, key)).toBeGreaterThanOrEqual(stored)
  }
  const runs = await Promise.all([0, 1].map(() => jsonOf(whetstone(run, home))))
  expect(runs.map(({ results }) => results)).toEqual([await expected(), await expected()])
  expect(listRuns(store).map(({ id }) => id)).toEqual([2, 1])
  expect(store.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }])
})

test.skipIf(process.platform === 'win32')(
  'a disk that fills in a bake gets one message, and the same command then resumes',
  { timeout: 240_000 },
  async () => {
    const { home, store } = newStore()
    const limited = start(['sh', '-c', 'ulimit -f 400 && exec "$@"', 'sh', ...commandLine(run)], home)
    const { status, stdout, stderr } = await limited.ended
    expect([status, stdout]).toEqual([1, ''])
    expect(stderr).toMatch(/^error: Cannot use .*store.db: the disk .*full.*\n$/m)
    expect(piecesStored(store, key)).toBeGreaterThan(0)
    expect((await jsonOf(whetstone(run, home))).results).toEqual(await expected())
  },
)
