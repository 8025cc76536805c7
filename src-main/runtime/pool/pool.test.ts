import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { UserError } from '#shared/errors'
import { scratchFolder } from '#test/scratch'
import { nodeEntry } from '../../paths'
import type { TaskOptions } from '../tasks/index'
import { forkWorker } from './launch'
import { Pool } from './pool'

const worker = `
  import { serveParent } from ${JSON.stringify(join(import.meta.dirname, 'serve.ts'))}
  import { idSchema } from ${JSON.stringify(join(import.meta.dirname, '../../../src-shared/api/method.ts'))}
  const task = (run) => async () => ({ default: { input: idSchema, run } })
  serveParent({
    echo: task((n, { threads }) => ({ values: new Float32Array([n, Infinity]), threads, pid: process.pid })),
    block: task((_, { progress }) => {
      progress({ fraction: 0, label: 'blocked' })
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)
    }),
    crash: task(() => process.kill(process.pid, 'SIGKILL')),
  })`

let pool: Pool
const run = (name: string, input: unknown = 1, options?: TaskOptions) =>
  pool.run(name as never, input as never, options) as Promise<{
    values: Float32Array
    threads: number
    pid: number
  }>

beforeEach(() => {
  const path = join(scratchFolder(), 'worker.mts')
  writeFileSync(path, worker)
  pool = new Pool(() => forkWorker({ ...nodeEntry('worker'), path }), 2)
})
afterEach(() => pool.close())

test('tasks spread over the workers, and return to the one that they share an affinity with', async () => {
  const [a, b] = await Promise.all([run('echo', 1, { affinity: 'a' }), run('echo', 2, { affinity: 'b' })])
  expect(b.values).toEqual(new Float32Array([2, Infinity]))
  expect(a.pid).not.toBe(b.pid)
  expect(await run('echo', 3, { affinity: 'b', threads: 8 })).toMatchObject({ pid: b.pid, threads: 2 })
})

test('a bad task is refused, and a crash fails one task', async () => {
  await expect(run('echo', 'text')).rejects.toThrow(UserError)
  await expect(run('constructor')).rejects.toThrow(/Unknown task/)
  const results = await Promise.allSettled([run('crash'), run('echo'), run('echo')])
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled'])
})

test('an urgent task passes one that holds every core, which can be stopped while it blocks', async () => {
  const controller = new AbortController()
  let blocked!: Promise<unknown>
  await new Promise(
    (onProgress) => (blocked = run('block', 1, { signal: controller.signal, threads: 2, onProgress })),
  )
  const order: string[] = []
  const queued = run('echo').then(() => order.push('queued'))
  await run('echo', 1, { urgent: true }).then(() => order.push('urgent'))
  controller.abort(new Error('stopped'))
  await expect(blocked).rejects.toThrow('stopped')
  await queued
  expect(order).toEqual(['urgent', 'queued'])
})
