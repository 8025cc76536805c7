import { expect, test, vi } from 'vitest'
import * as np from '#shared/array/index'
import { billedTo, input, trace } from '#shared/array/trace'
import { rootMlp } from '#shared/contest/seeds'
import { scratchFolder } from '#test/scratch'
import { tasks } from '../../worker/tasks'
import { unwatched } from '../jobs'
import { createServices } from '../services'
import { executeTask } from '../tasks/index'
import { unpacked } from '../tasks/packed'
import { Evaluator } from './evaluator'
import { hashNodes } from './hashes'
import { evaluateAll } from './predict'

const shape = { width: 4, depth: 1 }
const program = trace(shape, ([W]) => {
  const sums = billedTo('first', () => np.sum(np.multiply(W, input('gain', [4])), 0))
  const shifted = billedTo('second', () => np.add(np.sum(np.expand(sums, 0), 0), input('shift', [4])))
  return { output: shifted, results: { sums, aside: billedTo('second', () => np.sum(np.square(sums))) } }
})
const design = { program, hashes: hashNodes(program) }
const mlps = [rootMlp(shape, '1'), rootMlp(shape, '2')]
const filled = (value: number) => new Float32Array(4).fill(value)

test('one pass gives several values, and a cached value serves only the inputs that made it', async () => {
  const services = createServices({ home: scratchFolder(), cores: 1 })
  const run = vi
    .spyOn(services.pool, 'run')
    .mockImplementation((name, task) => executeTask(tasks, name, task))
  const evaluator = new Evaluator(services, 'cpu')
  const wanted = () => [program.output, program.results.sums, program.results.aside]
  async function valuesFor(gain: number, shift: number) {
    run.mockClear()
    const found = []
    const inputs = (mlp: number) => ({ gain: filled(gain), shift: filled(shift + mlp) })
    const batch = { evaluator, designs: [design], mlps, draws: [0, 1], wanted, inputs }
    await evaluateAll(services, batch, unwatched, (values, mlp) => void (found[mlp] = values))
    expect(run).toHaveBeenCalledTimes(2)
    const [[output, sums, aside], ...otherDraws] = found[1]
    expect(otherDraws).toEqual([])
    expect(output).toEqual(sums.map((sum) => sum + shift + 1))
    expect(aside[0]).toBeCloseTo(Math.hypot(...sums) ** 2, 4)
    return {
      sums,
      usedWeights: unpacked(run.mock.calls[0][1].program).nodes.some(({ op }) => op === 'weights'),
    }
  }
  const { sums } = await valuesFor(1, 0)
  expect(await valuesFor(1, 5)).toEqual({ sums, usedWeights: false })
  expect(await valuesFor(2, 5)).toEqual({ sums: sums.map((sum) => 2 * sum), usedWeights: true })
  services.close()
})
