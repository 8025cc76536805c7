import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Queue } from 'bullmq'
import { stringify } from 'devalue'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { mlpKey, rootMlp } from '#shared/contest/seeds'
import { withNudge } from '#test/arrays-page'
import { jsonOf, kill, patience, piecesStored, start, whetstone } from '#test/commands'
import { freePort } from '#test/ports'
import { scratchFolder } from '#test/scratch'
import { findQueueServer } from '#test/tools'
import { npzBytes } from '../../files/npz'
import { openStore } from '../../store/store'
import { loadTally } from '../../truth/storage'
import { Cluster } from './cluster'
import { connect } from './connection'
import { decodeJob, queueName } from './protocol'
import { clusterStatus } from './status'
import { work } from './worker'

/** A server of our own on a free loopback port, which keeps nothing on disk. */
async function queueServer() {
  const port = await freePort()
  const url = `redis://:secret@127.0.0.1:${port}`
  async function restart() {
    const options = `--port ${port} --bind 127.0.0.1 --requirepass secret`.split(' ')
    const server = start([findQueueServer()!, ...options, '--save', ''])
    await vi.waitFor(() => clusterStatus(url), patience)
    return server
  }
  return { url, restart, server: await restart() }
}

const mlp = rootMlp({ width: 24, depth: 3 }, '11')
const suite = ['--width', '24', '--depth', '3', '--mlp-seeds', '11', '--backend', 'cpu']

describe.skipIf(!findQueueServer())('on a real queue server', () => {
  test(
    'killing the baker, a worker and the server in turn changes nothing in the result',
    { timeout: 240_000 },
    async () => {
      const bake = ['bake', ...suite, '--n-samples', '4e7']
      const { url, server, restart } = await queueServer()
      const home = scratchFolder()
      const store = openStore(home)
      onTestFinished(() => store.close())
      const piecesDone = () => piecesStored(store, mlpKey(mlp))
      async function someProgress() {
        const before = piecesDone()
        await vi.waitUntil(() => piecesDone() >= before + 3, patience)
      }

      const [doomed, survivor] = [0, 1].map(() => whetstone(['worker', '--queue', url, '--cores', '1']))
      await vi.waitUntil(async () => (await clusterStatus(url)).workers.length === 2, patience)
      const firstBaker = whetstone([...bake, '--queue', url], home)
      await someProgress()
      const stored = piecesDone()
      await kill(firstBaker)
      expect(piecesDone()).toBeGreaterThanOrEqual(stored)

      const baker = whetstone([...bake, '--queue', url], home)
      await someProgress()
      await kill(doomed)
      // A wave ends only once the dead worker's piece has gone to the other.
      const waves = loadTally(store, mlpKey(mlp))?.waves ?? 0
      await vi.waitUntil(() => (loadTally(store, mlpKey(mlp))?.waves ?? 0) > waves, patience)
      await kill(server)
      expect(baker.exitCode).toBeNull()
      await restart()

      expect(await jsonOf(baker)).toEqual(await jsonOf(whetstone(bake)))
      await vi.waitFor(
        async () => expect((await clusterStatus(url)).workers).toMatchObject([{ cores: 1, busy: 0 }]),
        patience,
      )
      survivor.kill('SIGTERM')
      expect((await jsonOf(survivor)).tasks_done).toBeGreaterThan(0)
      expect((await clusterStatus(url)).workers).toEqual([])
    },
  )

  test('a run and a sweep score as they do locally, on a worker that has just refused bad jobs', async () => {
    const { url } = await queueServer()
    const { redis } = await connect(url)
    onTestFinished(() => redis.disconnect())
    const queue = new Queue(queueName, { connection: redis })
    const outside = { mlp, backend: 'cpu', piece: { wave: 0, replicate: 0, firstBasis: 127, bases: 2 } }
    await queue.addBulk([
      { name: 'truthPiece', data: stringify(outside) },
      { name: 'truthPiece', data: '{' },
    ])
    // The worker has neither the block nor its array.
    const own = withNudge(scratchFolder())
    writeFileSync(
      join(own, 'w.npz'),
      npzBytes({ outer: { shape: [3, 16], data: new Float32Array(48).fill(0.1) } }),
    )
    const run = ['run', 'nudged.json', '--set', 'nudge.outer=w.npz', ...suite, '--n-samples', '1e5']
    const worker = whetstone(['worker', '--queue', url, '--cores', '1'])
    const queued = await jsonOf(whetstone([...run, '--queue', url], own))
    rmSync(join(own, 'cache.db'))
    const local = await jsonOf(whetstone(run, own))
    expect(queued.results.final_layer_mse / local.results.final_layer_mse).toBeCloseTo(1, 3)
    const sweep = ['sweep', 'champion', ...suite, '--n-samples', '1e5', '--over', 'points.rows=500,1000,2000']
    const tasksDone = async () => (await clusterStatus(url)).workers[0].tasksDone
    const home = scratchFolder()
    const { points } = await jsonOf(whetstone(sweep, home))
    // With the truth at hand and no cached values, each point is a task for the worker.
    rmSync(join(home, 'cache.db'))
    const before = await tasksDone()
    expect((await jsonOf(whetstone([...sweep, '--queue', url], home))).points).toEqual(points)
    await vi.waitUntil(async () => (await tasksDone()) >= before + 3, patience)
    expect((await queue.getFailed()).map(({ failedReason }) => failedReason)).toEqual([
      expect.stringContaining('JSON'),
      expect.stringContaining('outside the design'),
    ])
    worker.kill('SIGTERM')
    expect((await jsonOf(worker)).tasks_done).toBeGreaterThan(16)
  })

  test('a job outlives any number of workers that are stopped in the middle of it', async () => {
    const { url } = await queueServer()
    const input = { mlp, backend: 'cpu', turn: 0 } as const
    const cluster = await Cluster.connect(url, undefined as never, () => {})
    onTestFinished(() => cluster.close())
    const result = cluster.run('truthPilot', input)
    for (let turn = 0; turn < 4; turn++) {
      const stop = new AbortController()
      const run = async () => {
        if (turn === 3) return 'done'
        stop.abort()
        throw stop.signal.reason
      }
      const working = work(url, { size: 1, run } as never, {
        signal: stop.signal,
        forwardsIn: () => 0,
        onStatus: () => {},
      })
      if (turn === 3) expect(await result.finally(() => stop.abort())).toBe('done')
      await Promise.race([working, result])
    }
  })

  test('a wrong password and a stopped server are named at once, without the password', async () => {
    const { url, server } = await queueServer()
    await expect(connect(url.replace('secret', 'hunter2'))).rejects.toThrow(
      /^Cannot use the queue server at redis:..127[\d.:]+: WRONGPASS/,
    )
    await kill(server)
    await expect(connect(url)).rejects.toThrow(
      /^Cannot use the queue server at redis:..127[\d.:]+: connect ECONNREFUSED/,
    )
  })
})

test.each(['', 'queue', 'http://queue.invalid', 'redis://', 'redis://queue.invalid/a'])(
  'the address "%s" is refused',
  async (url) => {
    await expect(connect(url)).rejects.toThrow('A queue address looks like')
  },
)

test('a job can name neither a file nor a task that is not shared', () => {
  const source = { kind: 'file', path: 'data.parquet', row: 0, digest: '0123456789' }
  expect(() => decodeJob('truthPilot', stringify({ mlp: { ...mlp, source } }))).toThrow('may not name a file')
  expect(() => decodeJob('writeShard', stringify({ mlp }))).toThrow('Bad job')
})
