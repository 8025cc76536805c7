import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import * as np from '#shared/array/index'
import type { Tensor } from '#shared/array/index'
import { bytesOf, type Program } from '#shared/array/program'
import { ALL_LARGE, expectClose, outputOf, programOf } from '#test/backends'
import { nestedProgram } from '#test/programs'
import { findVulkanDriver } from '#test/tools'
import { openCpu } from '../cpu'
import { openGpu } from '../gpu'
import { installDawn } from '../gpu/dawn'
import { referenceBackend } from '../reference'
import { narrow } from './schedule'
import { tile } from './tile'

/** The most bytes alive at once, leaving out the draws and weights. */
function peakBytes({ nodes: source, output }: Program): number {
  const whole = narrow({ nodes: source, order: [...source.keys()] }, [output])
  const { nodes, order } = tile(whole, { elements: 2 ** 19, rows: 1024 })
  const lastRead = new Map(order.flatMap((id) => nodes[id].inputs.map((input) => [input, id])))
  const held = (id: number) => (nodes[id].inputs.length > 0 ? bytesOf(nodes[id]) : 0)
  let [alive, peak] = [0, 0]
  for (const id of order) {
    peak = Math.max(peak, (alive += held(id)))
    for (const input of new Set(nodes[id].inputs)) if (lastRead.get(input) === id) alive -= held(input)
  }
  return peak
}

function sampler(rows: number, readout: (h: Tensor) => Tensor, shape = { width: 256, depth: 32 }): Program {
  return programOf(([first, ...rest]) => {
    const z = np.matmul(np.normal([rows / 2, shape.width]), first)
    let h = np.relu(np.concatenate([z, np.negative(z)]))
    return np.stack(rest.map((W) => readout((h = np.relu(np.matmul(h, W))))))
  }, shape)
}
const mean = (h: Tensor) => np.mean(h, 0)
const variance = (h: Tensor) => mean(np.square(np.subtract(h, mean(h))))

test('a forward pass holds a few tiles, however many rows it has', () => {
  for (const rows of [66_048, 660_480]) expect(peakBytes(sampler(rows, mean))).toBeLessThan(8 * 2 ** 21)
})

test('a readout that waits for a mean holds a layer or two, not all', () => {
  for (const rows of [5500, 66_048])
    expect(peakBytes(sampler(rows, variance))).toBeLessThan(3 * rows * 256 * 4)
})

const TINY = { elements: 4, rows: 2 }
describe.for([
  { name: 'cpu', open: () => openCpu(1, { ...ALL_LARGE, tileSize: TINY }), count: 60 },
  {
    name: 'gpu',
    open: () => installDawn().then(() => openGpu(referenceBackend, { tileSize: TINY, small: 0 })),
    count: 4,
  },
])('in tiny tiles on the $name', ({ name, open, count }) => {
  test.skipIf(name === 'gpu' && !findVulkanDriver())(
    'random programs and samplers agree with the reference',
    async () => {
      const backend = await open()
      const regression = (h: Tensor) => np.matmul(np.matmul(np.matmul(h, mean(h)), h), np.gram(h))
      const programs = [
        ...fc.sample(nestedProgram, { seed: 5, numRuns: count }).filter(({ nodes }) => nodes.length < 700),
        ...[mean, variance, regression].map((readout) => sampler(14, readout, { width: 3, depth: 3 })),
      ]
      for (const program of programs) {
        expectClose(await outputOf(backend, program), await outputOf(referenceBackend, program), 1e-3)
      }
      await backend.dispose()
    },
  )
})
