import { execFileSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { mlpKey, rootMlp, suiteMlps } from '#shared/contest/seeds'
import type { TruthRequest } from '#shared/contest/truth'
import { scratchFolder } from '#test/scratch'
import { python } from '#test/tools'
import { executeTask, type TaskRunner } from '../runtime/tasks'
import { openStore } from '../store/store'
import { tasks } from '../worker/tasks'
import { ensureTruth, estimateBake, storedTruth } from './ensure'
import { deleteTruths, listTruths } from './inventory'

const results = new Map<string, Promise<unknown>>()
let lastTask: Promise<unknown> = Promise.resolve()

/** Computes here, one task at a time and each only once, and answers out of order. */
function runnerOf(size: number, onPiece = () => {}) {
  const [asked, answered]: string[][] = [[], []]
  async function run(name: string, input: unknown, { signal }: { signal?: AbortSignal } = {}) {
    signal?.throwIfAborted()
    const key = JSON.stringify([name, input])
    if (!results.has(key))
      results.set(key, (lastTask = lastTask.catch(() => {}).then(() => executeTask(tasks, name, input))))
    const lateness = name === 'truthPiece' ? (asked.push(key) * 7) % size : 0
    const result = await results.get(key)
    await delay(lateness)
    if (name === 'truthPiece') onPiece()
    signal?.throwIfAborted()
    if (name === 'truthPiece') answered.push(key)
    return result
  }
  return { size, run, asked, answered } as TaskRunner & { asked: string[]; answered: string[] }
}

function newStore() {
  const store = openStore(scratchFolder())
  onTestFinished(() => store.close())
  return store
}

const backend = 'cpu'
const mlps = suiteMlps({ width: 12, depth: 3 }, '5', 2)
const request: TruthRequest = { kind: 'fast', noiseFloor: 1e-8 }
const bake = (store = newStore(), runner = runnerOf(1), signal?: AbortSignal) =>
  ensureTruth(mlps, request, { store, runner, backend, signal })

test('a bake meets its floor, and is the same however it is spread, interrupted or shared', async () => {
  const expected = await bake()
  for (const { noiseFloors, groups, means } of expected) {
    expect(noiseFloors.at(-1)).toBeLessThanOrEqual(1e-8)
    expect(groups.reduce((total, group) => total + group[5] / groups.length, 0)).toBeCloseTo(
      means[2 * 12 + 5],
      12,
    )
  }
  expect(await bake(newStore(), runnerOf(40))).toEqual(expected)

  const store = newStore()
  const stop = new AbortController()
  let ended = 0
  const stopped = runnerOf(1, () => ++ended === 25 && stop.abort())
  await expect(bake(store, stopped, stop.signal)).rejects.toThrow('aborted')
  const resumed = runnerOf(1)
  expect((await bake(store, resumed)).map(({ means }) => means)).toEqual(expected.map(({ means }) => means))
  // Not a count of all that is asked: timing decides how many pieces start early, for a wave that may not come.
  expect(stopped.answered).toHaveLength(24)
  expect(resumed.asked.filter((piece) => stopped.answered.includes(piece))).toEqual([])
  expect(store.all('SELECT * FROM truth_pieces')).toEqual([])

  const emptied = newStore()
  ended = 0
  const deleting = runnerOf(1, () => ++ended === 5 && deleteTruths(emptied, mlps.map(mlpKey)))
  expect(await bake(emptied, deleting)).toEqual(expected)

  const damaged = newStore()
  ended = 0
  const zeroing = runnerOf(
    1,
    () => ++ended === 5 && damaged.run('UPDATE truth_pieces SET means = zeroblob(length(means))'),
  )
  expect(await bake(damaged, zeroing)).toEqual(expected)

  const shared = newStore()
  expect(await Promise.all([bake(shared, runnerOf(3)), bake(shared, runnerOf(5))])).toEqual([
    expected,
    expected,
  ])
})

test('stored truth is reused, extended when more is asked, listed and deleted', async () => {
  const store = newStore()
  const options = { store, runner: runnerOf(2), backend } as const
  const [mlp] = mlps
  const rough = { kind: 'fast', samples: 1000 } as const
  const finer = { kind: 'fast', samples: 300_000 } as const
  const [first] = await ensureTruth([mlp], rough, options)
  expect(await ensureTruth([mlp], rough, options)).toEqual([{ ...first, reused: true }])
  expect(await estimateBake([mlp], rough, options)).toMatchObject({ mlps: 0, seconds: 0 })
  expect(await estimateBake([mlp], finer, options)).toMatchObject({ mlps: 1, method: 'float32' })

  const fractions: number[] = []
  const [second] = await ensureTruth([mlp], finer, {
    ...options,
    onProgress: ({ fraction }) => fractions.push(fraction!),
  })
  expect(second.samples).toBeGreaterThanOrEqual(300_000)
  expect(new Set(options.runner.asked).size).toBe(options.runner.asked.length)
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b))
  expect(fractions.at(-1)).toBeGreaterThan(0.8)

  expect(listTruths(store).filter(({ width }) => width === 12)).toMatchObject([
    { title: 'Seed 5', depth: 3, entries: [{ name: 'MLP 1', samples: second.samples }] },
  ])
  deleteTruths(store, [mlpKey(mlp)])
  expect(storedTruth(mlp, rough, store)).toBeUndefined()
})

test('a network that is dead at its last layer ends at once with no noise', async () => {
  const [dead] = suiteMlps({ width: 1, depth: 12 }, '1', 1)
  const [truth] = await ensureTruth(
    [dead],
    { kind: 'fast', noiseFloor: 1e-12 },
    { store: newStore(), runner: runnerOf(1), backend },
  )
  expect([truth.means.at(-1), truth.noiseFloors.at(-1), truth.finalVariance]).toEqual([0, 0, 0])
})

test('official truth is the harness’s own, across pieces and with a ragged end', async () => {
  const shape = { width: 9, depth: 3 }
  const samples = 2 ** 19 + 1001
  const script = `
import json, numpy as np, flopscope
from whestbench import generation, seeds, simulation
def truth(weights, draws):
    mlp = generation.sample_mlp(9, 3, np.random.default_rng(weights))
    with flopscope.BudgetContext(flop_budget=10**15, quiet=True):
        means, _, variance = simulation.sample_layer_statistics(mlp, ${samples}, np.random.default_rng(draws))
    return np.asarray(means).ravel().tolist() + [variance]
print(json.dumps([truth(*np.random.SeedSequence(8).spawn(6)[3:5]), truth(*seeds.derive_seed_streams(8)[:2])]))`
  const expected: number[][] = JSON.parse(execFileSync(python, ['-c', script], { encoding: 'utf8' }))
  const truths = await ensureTruth(
    [suiteMlps(shape, '8', 2)[1], rootMlp(shape, '8')],
    { kind: 'official', samples },
    { store: newStore(), runner: runnerOf(1), backend },
  )
  truths.forEach(({ means, finalVariance, noiseFloors }, index) => {
    expect([...means, finalVariance]).toEqual(expected[index].map((value) => expect.closeTo(value, 6)))
    expect(noiseFloors.at(-1)).toBe(finalVariance / samples)
  })
})
