// One bake through a queue server on this machine, with one one-core worker and then with two.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { rounds } from '#shared/contest/rounds'
import { rootMlp } from '#shared/contest/seeds'
import { freePort } from '#test/ports'
import { findQueueServer, projectRoot } from '#test/tools'
import { setUpQueueServer } from '../scripts/tools/conda'
import { clusterStatus } from '../src-main/runtime/cluster/status'
import { withQueue } from '../src-main/runtime/cluster/with-queue'
import { createServices } from '../src-main/runtime/services'
import { ensureTruth } from '../src-main/truth/ensure'
import { report, timeOnce } from './measure'

setUpQueueServer()
const bin = join(projectRoot, 'bin/whetstone.js')
execFileSync(process.execPath, [bin, '--version']) // Builds it, if need be.
const port = await freePort()
const url = `redis://127.0.0.1:${port}`
const start = (program: string, args: string[]): ChildProcess =>
  spawn(program, args, { cwd: process.env.WHETSTONE_HOME, stdio: 'ignore' })
const server = start(findQueueServer()!, ['--port', `${port}`, '--bind', '127.0.0.1', '--save', ''])
const workers: ChildProcess[] = []

async function addWorker(): Promise<void> {
  workers.push(start(process.execPath, [bin, 'worker', '--queue', url, '--cores', '1']))
  while (((await clusterStatus(url).catch(() => null))?.workers.length ?? 0) < workers.length) {
    if (workers.some(({ exitCode }) => exitCode !== null)) throw new Error('A worker did not start.')
    await delay(200)
  }
}

async function bakeSeconds(): Promise<number> {
  const local = createServices({ home: mkdtempSync(join(process.env.WHETSTONE_HOME!, 'bake-')) })
  const request = { kind: 'fast', samples: 15e6 } as const
  return withQueue(local, url, { progress: () => {} }, (services) =>
    timeOnce(() => ensureTruth([rootMlp(rounds.phase1, '2718')], request, { ...services, backend: 'cpu' })),
  ).finally(local.close)
}

try {
  await delay(500)
  const seconds: number[] = []
  while (workers.length < 2) {
    await addWorker()
    seconds.push(await bakeSeconds())
  }
  report('15,000,000 samples’ worth at 256×32, through the queue', [
    { 'one worker, s': seconds[0], 'two workers, s': seconds[1], 'times faster': seconds[0] / seconds[1] },
  ])
} finally {
  for (const child of [...workers, server].filter(({ exitCode }) => exitCode === null)) {
    child.kill()
    await once(child, 'exit')
  }
}
