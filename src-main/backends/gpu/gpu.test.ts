/** The ways in which gpu.js and WGSL go wrong in silence, and the link to a page. */
import { MessageChannel, type MessagePort } from 'node:worker_threads'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import * as np from '#shared/array/index'
import type { Channel } from '#shared/channel'
import { expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { findVulkanDriver } from '#test/tools'
import { NumericalError, openBackend, type Backend } from '../index'
import { referenceBackend } from '../reference'
import { MAX_ELEMENTS, Machine } from './machine'
import { serveGpu } from './page'
import { connectGpu } from './remote'

describe.skipIf(!findVulkanDriver())('the GPU', () => {
  let gpu: Backend
  beforeAll(async () => void (gpu = await openBackend('gpu')))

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

  test('leaves float64 and the normal distribution to the host', () =>
    agrees(() => [np.add(np.normal([9], 'float64'), 1e-12), np.normCdf(np.normal([9], 'float64'))], 0))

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
    const { port1, port2 } = new MessageChannel()
    onTestFinished(() => port1.close())
    const channelOf = (port: MessagePort): Channel => ({
      send: (message) => port.postMessage(message),
      onMessage: (listener) => port.on('message', listener),
    })
    const stop = serveGpu(channelOf(port1))
    const remote = await openBackend('gpu', { gpu: connectGpu(channelOf(port2)) })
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
})
