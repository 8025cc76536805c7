/** The ways in which gpu.js and WGSL go wrong in silence, and the link to a page. */
import { MessageChannel, type MessagePort } from 'node:worker_threads'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import * as np from '#shared/array/index'
import type { Channel } from '#shared/channel'
import { resolveRound, rounds } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { trafficOf } from '#test/gpu-traffic'
import { findVulkanDriver } from '#test/tools'
import { NumericalError, openBackend, type Backend } from '../index'
import { referenceBackend } from '../reference'
import { installDawn } from './dawn'
import { openGpu } from './index'
import { MAX_ELEMENTS } from './limits'
import { Machine } from './machine'
import { serveGpu } from './page'
import { connectGpu } from './remote'

function pageLink() {
  const { port1, port2 } = new MessageChannel()
  onTestFinished(() => port1.close())
  const channelOf = (port: MessagePort): Channel => ({
    send: (message) => port.postMessage(message),
    onMessage: (listener) => port.on('message', listener),
  })
  return { stop: serveGpu(channelOf(port1)), link: connectGpu(channelOf(port2)) }
}

describe.skipIf(!findVulkanDriver())('the GPU', () => {
  let gpu: Backend
  beforeAll(async () => void (gpu = await installDawn().then(() => openGpu(referenceBackend, { small: 0 }))))

  const agrees = async (body: Parameters<typeof programOf>[0], tolerance: number) => {
    const program = programOf(body)
    expectClose(await outputOf(gpu, program), await outputOf(referenceBackend, program), tolerance)
  }

  test('loops past 1,000 turns', () =>
    agrees(() => {
      const x = np.abs(np.normal([3, 5000]))
      return [np.sum(x, 1), np.max(x), np.mean(x), np.matmul(x, np.transpose(x))]
    }, 1e-5))

  test('reads the right element up to 2^24 and beyond', async () => {
    const stride = 4099
    for (const length of [MAX_ELEMENTS, MAX_ELEMENTS + stride]) {
      const program = programOf(() => np.slice(np.normal([length]), 0, (length - 1) % stride, length, stride))
      expect([...(await outputOf(gpu, program))]).toEqual([...(await outputOf(referenceBackend, program))])
    }
  })

  test('finds the row and column of each of millions of elements', () =>
    agrees(() => np.slice(np.outer(np.normal([1_300_000]), np.normal([3])), 0, 1_299_000), 1e-6))

  test('keeps a result while its kernel runs again', () =>
    agrees(() => {
      const [x, y] = [np.exp(np.normal([9])), np.exp(np.normal([9]))]
      return [np.matmul(x, y), x, y]
    }, 1e-5))

  test('takes the arcsine to float32 precision', () => {
    const points = Array.from({ length: 2049 }, (_, at) => at / 1024 - 1)
    return agrees(() => np.arcsin(np.constant(points)), 3e-7)
  })

  test('leaves float64 to the host', () =>
    agrees(() => [np.add(np.normal([9], 'float64'), 1e-12), np.normCdf(np.normal([9], 'float64'))], 0))

  test('takes the normal distribution to float32 precision where it is rounded at once, far into the tail', async () => {
    const points = [...Array.from({ length: 2001 }, (_, at) => at / 100 - 12), -Infinity, Infinity]
    for (const op of [np.normCdf, np.normPdf]) {
      const program = programOf(() => np.cast(op(np.constant(points)), 'float32'))
      const [actual, expected] = [await outputOf(gpu, program), await outputOf(referenceBackend, program)]
      const ratios = Array.from(actual, (value, at) => (value === expected[at] ? 1 : value / expected[at]))
      expectClose(
        ratios,
        points.map(() => 1),
        2e-5,
      )
      expectClose(actual, expected, 3e-7)
    }
  })

  test('reads views of views in place', () =>
    agrees(() => {
      const x = np.transpose(np.slice(np.normal([5, 4, 4]), 0, 1, 5, 2), [1, 2, 0])
      const square = np.select(x, 2, 1)
      return [np.add(np.outer(np.diagonal(square), np.select(square, 0, 2)), square), np.negative(x)]
    }, 1e-6))

  test('waits for the device as often as its plan says, and gives the host whole programs', async () => {
    const program = compile(
      presetNamed('phase2-best'),
      resolveRound({ width: 64, depth: 3, flopBudget: 2e9 }),
    )
    const cpu = await openBackend('cpu', { threads: 1 })
    const [hosted, read] = [vi.spyOn(cpu, 'prepare'), vi.spyOn(await Machine.acquire(), 'read')]
    onTestFinished(() => read.mockRestore())
    const prepared = await (await openGpu(cpu)).prepare(program, { wanted: [program.output] })
    const run = () => prepared.run({ weights: weightsFor(program), seed: 0 })
    await run()
    read.mockClear()
    await run()
    const { tripsByLayer } = await trafficOf(program)
    expect(read).toHaveBeenCalledTimes(tripsByLayer.reduce((total, trips) => total + trips))
    expect(hosted.mock.calls.some(([{ nodes }]) => nodes.some(({ op }) => op === 'matmul'))).toBe(true)
  })

  test('fuses more arrays than one kernel can bind', () =>
    agrees(
      () => Array.from({ length: 20 }, () => np.normal([4])).reduce((total, x) => np.add(total, x)),
      1e-5,
    ))

  test('turns a call that WebGPU would skip into an error', async () => {
    const machine = await Machine.acquire()
    const tooLarge = async () => machine.allocate(machine.device.limits.maxBufferSize).delete()
    await expect(machine.exclusively(tooLarge)).rejects.toThrow('The GPU failed')
  })

  test('serves another process, with progress and failures, until that is gone', async () => {
    const { link, stop } = pageLink()
    const remote = await openBackend('gpu', { gpu: link })
    const program = programOf(([w]) => np.cholesky(np.gram(w)))
    expectClose(await outputOf(remote, program), await outputOf(referenceBackend, program), 1e-5)

    const prepared = await remote.prepare(program, { wanted: [program.output] })
    const seen: number[] = []
    await prepared.run({ weights: weightsFor(program), seed: 0, onProgress: (share) => seen.push(share) })
    expect(seen.at(-1)).toBe(1)
    await expect(prepared.run({ weights: [new Float32Array(4)], seed: 0 })).rejects.toThrow(NumericalError)

    const request = { weights: [Float32Array.of(0), Float32Array.of(3)], peaks: [2, 6], dimension: 4 }
    const network = (await remote.openHalfNetwork!(request))!
    await network.setFirst(Float32Array.of(1, -2, 0, -1))
    const points = Uint8Array.from({ length: 4 * 256 }, (_, at) => [2, 0, 0, 2][at % 4])
    expect([...(await network.totals(points))]).toEqual([2 * 256, 6 * 256, 36 * 256])
    expect(new Set(await network.lastLayer(points))).toEqual(new Set([6]))
    stop()
    await expect(prepared.run({ weights: weightsFor(program), seed: 0 })).rejects.toThrow()
  })

  test('frees the device when a process goes while it does the host work', async () => {
    const { link, stop } = pageLink()
    const never = () => (stop(), new Promise<never>(() => {}))
    const remote = await link.open({ prepare: async () => ({ run: never, dispose: async () => {} }) })
    const program = programOf(([w]) => np.cholesky(np.gram(w)))
    await expect(outputOf(remote, program)).rejects.toThrow('closed')
    await agrees(([w]) => np.gram(w), 1e-6)
  })
})

test.for([
  ['phase2-best', 3],
  ['k3', 1],
  ['covariance', 0],
] as const)('a layer of %s takes at most %i round trips', async ([preset, most]) => {
  const { tripsByLayer, hostFlops, deviceFlops } = await trafficOf(
    compile(presetNamed(preset), rounds.phase2),
  )
  // The last one brings the result.
  tripsByLayer[tripsByLayer.length - 1]--
  expect(Math.max(...tripsByLayer)).toBeLessThanOrEqual(most)
  expect(hostFlops / deviceFlops).toBeLessThan(0.02)
})
