import { expect, onTestFinished, test } from 'vitest'
import * as np from '#shared/array/index'
import { expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { referenceBackend } from '../reference'
import { openCpu } from './index'
import { partition } from './stretch'

test('onnxruntime holds a few large arrays at a time, not every term of a long sum', async () => {
  const program = programOf(() => {
    const term = () => np.outer(np.normal([1024]), np.normal([1024]))
    let total = term()
    for (let count = 0; count < 100; count++) total = np.add(total, term())
    return np.sum(total)
  })
  const backend = await openCpu(1)
  const before = process.resourceUsage().maxRSS
  await outputOf(backend, program)
  expect((process.resourceUsage().maxRSS - before) / 1024).toBeLessThan(100)
})

test('arrays that cross breaks are reused, and never while they are still needed', async () => {
  const program = programOf(
    ([first, ...rest]) => {
      const history = [np.normal([512, 40])]
      for (const W of rest) {
        const rotated = np.matmul(
          history.at(-1)!,
          np.orthonormalize(np.add(W, np.sum(np.mean(history.at(-1)!, 0)))),
        )
        history.push(np.subtract(rotated, history.at(-3) ?? np.diagonal(first)))
      }
      return history.at(-1)!
    },
    { width: 40, depth: 8 },
  )
  const prepared = await (await openCpu(1)).prepare(program, { wanted: [program.output] })
  const results = []
  for (const seed of [1, 2]) results.push(await prepared.run({ weights: weightsFor(program), seed }))
  for (const [at, values] of results.entries()) {
    expectClose(values.get(program.output)!, await outputOf(referenceBackend, program, at + 1), 1e-2)
  }
})

test('independent host operations share one break', () => {
  const { nodes, output } = programOf(([w]) =>
    [1, 2, 3].map((shift) => np.cholesky(np.add(w, shift))).reduce((x, y) => np.add(x, y)),
  )
  expect(partition({ nodes, order: [...nodes.keys()], wanted: [output] }).filter(Array.isArray)).toHaveLength(
    2,
  )
})

test('in Electron, an array that would end the process is refused', async () => {
  Object.assign(process.versions, { electron: '41.0.0' })
  onTestFinished(() => void Reflect.deleteProperty(process.versions, 'electron'))
  const program = programOf(() => np.diagonal(np.diag(np.normal([2 ** 14]))))
  await expect(outputOf(await openCpu(1), program)).rejects.toThrow('more than the desktop app can hold')
})
