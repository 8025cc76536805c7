// An engine on a home of its own, for the tests of one file.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'
import { hasEnded, type Job } from '#shared/api/jobs'
import { builtInBlocks } from '#shared/blocks/index'
import type { Pipeline } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { openLiveEngine } from '../src-main/api/live-engine'
import { forkWorker, type WorkerProcess } from '../src-main/runtime/pool/launch'
import type { TaskMessage } from '../src-main/runtime/pool/messages'

export function preset(name: string, ...settings: string[]): Pipeline {
  return applyOverrides(presetNamed(name), settings, builtInBlocks)
}

export interface TestEngine extends ReturnType<typeof openLiveEngine> {
  home: string
  /** Every task sent so far, with the worker that got it. */
  sent: (TaskMessage & { worker: WorkerProcess })[]
  /** The job, once it has ended or meets `condition`. */
  until(job: { id: number }, condition?: (job: Job) => boolean): Promise<Job>
}

export function testEngine(): TestEngine {
  const home = mkdtempSync(join(tmpdir(), 'whetstone-test-'))
  const sent: TestEngine['sent'] = []
  const launchWorker = (): WorkerProcess => {
    const worker = forkWorker()
    const send = (message: unknown): void => {
      sent.push({ ...(message as TaskMessage), worker })
      worker.send(message)
    }
    return { ...worker, send }
  }
  const engine = openLiveEngine({ home, launchWorker, cores: 2 })
  afterAll(() => {
    engine.close()
    rmSync(home, { recursive: true, force: true })
  })

  const until: TestEngine['until'] = ({ id }, condition = hasEnded) =>
    new Promise((resolve) => {
      const consider = (job: Job): void =>
        void (job.id === id && (hasEnded(job) || condition(job)) && resolve(job))
      engine.subscribe((event) => event.type === 'job' && consider(event.job))
      void engine.call('listJobs', {}).then((jobs) => jobs.forEach(consider))
    })

  return { ...engine, home, sent, until }
}
