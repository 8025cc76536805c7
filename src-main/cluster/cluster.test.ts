import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { Queue } from 'bullmq'
import { stringify } from 'devalue'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { mlpKey, rootMlp } from '#shared/contest/seeds'
import { freePort } from '#test/ports'
import { scratchFolder } from '#test/scratch'
import { findQueueServer } from '#test/tools'
import { nodeEntry } from '../paths'
import { openStore } from '../store/store'
import { loadTally } from '../truth/storage'
import { connect } from './connection'
import { decodeJob, queueName } from './protocol'
import { clusterStatus } from './status'

const patience = { timeout: 90_000, interval: 20 }

function start(program: string, args: string[], home = scratchFolder()) {
  const child = spawn(program, args, { cwd: home, env: { ...process.env, WHETSTONE_HOME: home } })
  onTestFinished(() => void child.kill('SIGKILL'))
  let [stdout, stderr] = ['', '']
  child.stdout.on('data', (data) => (stdout += data))
  child.stderr.on('data', (data) => (stderr += data))
  const ended = once(child, 'close').then(([status]) => ({ status, stdout, stderr }))
  return Object.assign(child, { ended })
}

function whetstone(args: string[], home?: string) {
  const { path, execArgv } = nodeEntry('cli')
  return start(process.execPath, [...execArgv, path, ...args, '--json'], home)
}

async function jsonOf({ ended }: ReturnType<typeof start>) {
  const { status, stdout, stderr } = await ended
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

async function kill(child: ChildProcess) {
  child.kill('SIGKILL')
  await once(child, 'exit')
}

/** A server of our own on a free loopback port, which keeps nothing on disk. */
async function queueServer() {
  const port = await freePort()
  const url = `redis://:secret@127.0.0.1:${port}`
  async function restart() {
    const server = start(findQueueServer()!, [
      '--port',
      `${port}`,
      '--bind',
      '127.0.0.1',
      '--save',
      '',
      '--requirepass',
      'secret',
    ])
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
      const piecesDone = () =>
        16 * (loadTally(store, mlpKey(mlp))?.waves ?? 0) + store.all('SELECT 1 FROM truth_pieces').length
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

  test('a run scores as it does locally, on a worker that has just refused bad jobs', async () => {
    const { url } = await queueServer()
    const { redis } = await connect(url)
    onTestFinished(() => redis.disconnect())
    const queue = new Queue(queueName, { connection: redis })
    const outside = { mlp, backend: 'cpu', piece: { wave: 0, replicate: 0, firstBasis: 127, bases: 2 } }
    await queue.addBulk([
      { name: 'truthPiece', data: stringify(outside) },
      { name: 'truthPiece', data: '{' },
    ])
    const run = ['run', 'champion', ...suite, '--n-samples', '1e5']
    const worker = whetstone(['worker', '--queue', url, '--cores', '1'])
    const queued = await jsonOf(whetstone([...run, '--queue', url]))
    const local = await jsonOf(whetstone(run))
    expect(queued.results.final_layer_mse / local.results.final_layer_mse).toBeCloseTo(1, 3)
    expect((await queue.getFailed()).map(({ failedReason }) => failedReason)).toEqual([
      expect.stringContaining('JSON'),
      expect.stringContaining('outside the design'),
    ])
    worker.kill('SIGTERM')
    expect((await jsonOf(worker)).tasks_done).toBeGreaterThan(16)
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
