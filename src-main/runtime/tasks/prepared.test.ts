import { expect, test, vi } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { outputOf, weightsFor } from '#test/backends'
import { preset } from '#test/engine'
import { openBackend } from '../../backends/index'
import { readyOn } from './prepared'

test('programs that differ in their numbers alone share one plan, and each gives its own result to the last bit', async () => {
  const cpu = await openBackend('cpu', { threads: 1 })
  const backend = { ...cpu, prepare: vi.fn(cpu.prepare) }
  const round = resolveRound({ width: 16, depth: 4 })
  const settings = [['readout.scale=0.91'], ['readout.scale=0.93'], ['readout.scale=0.93', 'points.rows=100']]
  const programs = settings.map((each) => compile(preset('champion', ...each), round))
  const unpack = vi.fn((at: number) => programs[at])
  for (const at of [0, 1, 2, 0, 1]) {
    const { output } = programs[at]
    const { prepared, numbers } = await readyOn(backend, 'here', `point ${at}`, () => unpack(at), [output])
    const values = await prepared.run({ weights: weightsFor(round), seed: 1, inputs: numbers })
    expect(values.get(output)).toEqual(await outputOf(cpu, programs[at]))
  }
  expect(backend.prepare).toHaveBeenCalledTimes(2)
  expect(unpack).toHaveBeenCalledTimes(3)
})
