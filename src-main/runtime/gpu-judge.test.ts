/** `auto`, with a software adapter that poses as a fast, a slow, a wrong and a dying GPU. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest'
import * as np from '#shared/array/index'
import { rootMlp } from '#shared/contest/seeds'
import { expectClose, programOf } from '#test/backends'
import type { Pose } from '#test/posing-worker'
import { findVulkanDriver, projectRoot } from '#test/tools'
import { nodeEntry } from '../paths'
import { ensureTruth } from '../truth/ensure'
import { Evaluator } from './evaluation/evaluator'
import { hashNodes } from './evaluation/hashes'
import { predictAll } from './evaluation/predict'
import { GpuJudge } from './gpu-judge'
import { unwatched } from './jobs'
import { forkWorker } from './pool/launch'
import { createServices } from './services'

const home = mkdtempSync(join(tmpdir(), 'whetstone-test-'))
process.env.POSE = join(home, 'pose.json')
const entry = { ...nodeEntry('worker'), path: join(projectRoot, 'test-support/posing-worker.ts') }
const services = createServices({ home, cores: 1, launchWorker: () => forkWorker(entry) })
afterAll(() => {
  services.close()
  rmSync(home, { recursive: true })
})

// The clock is ours, so that no verdict depends on this machine's load: the slower side's tasks take a day more.
let [slower, lateMs, sent, notices] = ['cpu', 0, [], []]
const [now, run] = [performance.now.bind(performance), services.pool.run.bind(services.pool)]
vi.spyOn(performance, 'now').mockImplementation(() => now() + lateMs)
vi.spyOn(services.pool, 'run').mockImplementation((name, input, options) => {
  sent.push(input?.backend ?? name)
  if (input?.backend === slower) lateMs += 864e5
  return run(name, input, options)
})

let cards = 0
function pose(fault?: Pose['fault'], name = `Card ${cards}`) {
  writeFileSync(process.env.POSE, JSON.stringify({ name, fault }))
}
function restart() {
  services.gpu = new GpuJudge(services.pool, services.cache, (message) => notices.push(message))
  services.gpu.limits.leastSeconds = 0
}
beforeEach(() => {
  ;[slower, notices] = ['cpu', []]
  cards++
  pose()
  restart()
})

const shape = { width: 4, depth: 1 }
let seeds = 0
const fresh = () => rootMlp(shape, String(++seeds))

describe.skipIf(!findVulkanDriver())('a pipeline', () => {
  /** Runs on new MLPs, checks the results, and says where its tasks went. */
  async function predict(count = 8, { scale = 2, reduce = np.sum } = {}) {
    const program = programOf(([W]) => reduce(np.multiply(W, scale), 0), shape)
    const batch = { designs: [{ program, hashes: hashNodes(program) }], draws: [0] }
    const mlps = Array.from({ length: count }, fresh)
    const [found, evaluator] = [[], new Evaluator(services, 'auto')]
    sent = []
    await predictAll(services, { ...batch, mlps, evaluator }, unwatched, ([data], at) => (found[at] = data))
    const tasks = sent.join(' ')
    const onCpu = { ...batch, mlps, evaluator: new Evaluator(services, 'cpu') }
    await predictAll(services, onCpu, unwatched, ([data], at) => expectClose(found[at], data, 1e-5))
    return { tasks, backend: evaluator.backendOf(batch.designs[0]) }
  }
  const race = 'findGpu cpu cpu gpu gpu'

  test('gets the GPU once it has won, on that card and for that program alone', async () => {
    expect(await predict(2)).toEqual({ tasks: 'cpu cpu', backend: 'cpu' })
    expect(await predict()).toEqual({ tasks: race + ' gpu'.repeat(8), backend: 'gpu' })
    restart()
    expect(await predict(1, { scale: 3 })).toEqual({ tasks: 'findGpu gpu', backend: 'gpu' })
    expect(await predict(1, { reduce: np.max })).toEqual({ tasks: 'cpu', backend: 'cpu' })
    restart()
    pose(undefined, 'Another card')
    expect(await predict(1)).toEqual({ tasks: 'findGpu cpu', backend: 'cpu' })
    expect(notices).toEqual([])
  })

  test.for([
    ['slow', undefined, []],
    ['wrong', 'wrong', [expect.stringContaining("differ from the CPU's")]],
  ])('never gets a %s GPU, and races it only once', async ([kind, fault, expected]) => {
    slower = kind === 'slow' ? 'gpu' : 'cpu'
    pose(fault)
    expect(await predict()).toEqual({ tasks: race + ' cpu'.repeat(8), backend: 'cpu' })
    restart()
    expect((await predict()).tasks).toBe('findGpu' + ' cpu'.repeat(8))
    expect(notices).toEqual(expected)
  })

  test('does not wait for a GPU that hangs in the race', async () => {
    slower = 'neither'
    pose('hang')
    services.gpu.limits.graceSeconds = 0
    expect((await predict()).tasks).toBe('findGpu cpu cpu gpu' + ' cpu'.repeat(8))
  })

  test.for([
    ['lost', /GPU failed/],
    ['crash', /ended unexpectedly/],
    ['hang', /stopped answering/],
  ])('goes back to the CPU, with one notice, after a win and then a fault: %s', async ([fault, cause]) => {
    await predict()
    pose(fault)
    if (fault === 'hang') services.gpu.limits.hungSeconds = 0
    expect(await predict(3)).toEqual({ tasks: 'gpu cpu cpu cpu', backend: 'cpu' })
    expect(notices).toEqual([expect.stringMatching(cause)])
    restart()
    expect((await predict(1)).tasks).toBe('cpu')
  })

  test('takes no NaN from the GPU', async () => {
    await predict()
    pose('nan')
    expect((await predict(1)).tasks).toBe('gpu cpu')
  })
})

describe.skipIf(!findVulkanDriver())('ground truth', () => {
  async function bake() {
    sent = []
    const [{ means }] = await ensureTruth([fresh()], { kind: 'fast', samples: 1000 }, services)
    expect(means.every((mean) => mean > 0)).toBe(true)
    return sent.at(-1)
  }

  test('gets a GPU that is right and faster, and outlives it', async () => {
    expect(await bake()).toBe('gpu')
    pose('lost')
    expect(await bake()).toBe('cpu')
    expect(notices).toEqual([expect.stringContaining('The CPU has taken over')])
  })

  test.for(['slow', 'wrong'])('never gets a %s one', async (kind) => {
    if (kind === 'slow') slower = 'gpu'
    else pose('wrong')
    expect(await bake()).toBe('cpu')
    expect(sent).toContain('gpu')
    expect(notices).toHaveLength(kind === 'slow' ? 0 : 1)
  })
})

test.skipIf(!findVulkanDriver())('an honest software adapter is not even raced', async () => {
  const plain = createServices({ home, cores: 1 })
  const lap = vi.fn()
  await plain.gpu.decide('anything', { lap, agrees: () => true }, unwatched.signal)
  expect(lap).not.toHaveBeenCalled()
  plain.close()
})
