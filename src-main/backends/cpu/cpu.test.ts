import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as np from '#shared/array/index'
import type { Program } from '#shared/array/program'
import { input } from '#shared/array/trace'
import { resolveRound } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { ALL_LARGE, expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { nestedProgram } from '#test/programs'
import { referenceBackend } from '../reference'
import { openCpu } from './index'
import { link } from './link'
import { lower } from './rules'
import { stepsOf } from './sweeps'
import { isNest } from './tasks'

function planOf({ nodes, output }: Program) {
  const schedule = { nodes, order: [...nodes.keys()], wanted: [output] }
  const { tasks, buffers } = lower(schedule, { large: 2 ** 14, smallProduct: 1e5 })
  const steps = stepsOf(tasks, buffers.length, 2 ** 32)
  return { steps, ...link(buffers, steps, { swept: { elements: 2048, rows: 1 }, bytes: 2 ** 32 }) }
}

async function expectRight(program: Program, tuning: object, tolerance: number) {
  const backend = await openCpu(1, tuning)
  expectClose(await outputOf(backend, program), await outputOf(referenceBackend, program), tolerance)
  await backend.dispose()
}

test('elementwise work, slices, joins, sums and thin products over the same rows are one pass', () => {
  const { steps, bytes } = planOf(
    programOf(() => {
      const [x, y, u] = [input('x', [1000, 500]), input('y', [1000, 500]), input('u', [1000])]
      const z = np.formula('x * y + x / y', { x, y })
      const wide = np.concatenate([np.slice(z, 1, 100), np.exp(z)], 1)
      return [np.sum(np.multiply(z, x), 0), np.matmul(u, wide), np.max(wide, 1)]
    }),
  )
  expect(steps.filter(([task]) => isNest(task) && task.isLarge)).toHaveLength(1)
  expect(bytes).toBeLessThan(2.1 * 1000 * 500 * 4)
})

test('a long sum of products holds a few of them at a time', () => {
  const term = () => np.matmul(np.normal([256, 16]), np.normal([16, 256]))
  const program = programOf(() =>
    Array.from({ length: 200 }).reduce((total) => np.add(total, term()), term()),
  )
  expect(planOf(program).bytes).toBeLessThan(16 * 256 * 256 * 4)
})

test('random programs are right when every array is fused and swept', async () => {
  for (const program of fc.sample(nestedProgram, { seed: 11, numRuns: 40 }))
    if (program.nodes.length < 700) await expectRight(program, ALL_LARGE, 1e-3)
})

test.for(['phase2-best', 'phase1-best', 'k3'])('so is %s, at an odd width', async (name) => {
  const round = resolveRound({ width: name === 'phase1-best' ? 16 : 37, depth: 12, flopBudget: 2e9 })
  await expectRight(
    compile(presetNamed(name), round),
    { ...ALL_LARGE, large: 200, swept: { elements: 150, rows: 1 } },
    5e-5,
  )
})

test('transposes of any size are right, in stacks too', async () => {
  const shapes = [
    [16, 16],
    [17, 50],
    [48, 35],
    [3, 33, 20],
  ]
  const turned = (x) => np.transpose(x, x.shape.length > 2 ? [0, 2, 1] : [1, 0])
  await expectRight(
    programOf(() => shapes.map((shape) => np.negative(turned(np.normal(shape))))),
    ALL_LARGE,
    0,
  )
})

test.for([
  ['float32', 3e-7, 110],
  ['float64', 5e-16, 760],
])('exp in %s is right to the last digits, to both ends of its range', async ([dtype, tolerance, end]) => {
  const xs = Array.from({ length: 4001 }, (_, at) => Math.fround((at / 2000 - 1) * end))
  const found = await outputOf(
    await openCpu(1),
    programOf(() => np.exp(np.constant(xs, [xs.length], dtype))),
  )
  const [round, least] = dtype === 'float32' ? [Math.fround, 2 ** -149] : [Number, Number.MIN_VALUE]
  const isRight = (y, at) =>
    y === round(Math.exp(xs[at])) || Math.abs(y - Math.exp(xs[at])) <= tolerance * Math.exp(xs[at]) + least
  expect(found.findIndex((y, at) => !isRight(y, at))).toBe(-1)
})

test('a sum of millions keeps its digits', async () => {
  const tenths = (shape) => np.add(np.multiply(np.normal(shape), 1e-9), 0.1)
  await expectRight(
    programOf(() => [np.sum(tenths([2e6])), np.mean(tenths([2e5, 2]), 0)]),
    {},
    2e-7,
  )
})

test('what does not fit in the memory waits outside it, and a step that cannot fit is refused', async () => {
  const program = programOf(
    (weights) => {
      const layers = [np.normal([64, 32])]
      for (const W of weights) layers.push(np.matmul(layers.at(-1), W))
      return layers.reduceRight((later, h) => np.add(np.matmul(later, weights[0]), h))
    },
    { width: 32, depth: 12 },
  )
  const matrixBytes = 64 * 32 * 4
  await expectRight(program, { bytes: 6 * matrixBytes }, 1e-3)
  await expect(expectRight(program, { bytes: 2 * matrixBytes }, 1)).rejects.toThrow('can address')
})

test('runs that overlap take turns in the one memory', async () => {
  const backend = await openCpu(1, ALL_LARGE)
  const programs = [1, 2, 3].map((scale) =>
    programOf(([W]) => np.matmul(np.multiply(W, scale), np.exp(W)), { width: 20, depth: 1 }),
  )
  const prepared = await Promise.all(
    programs.map((program) => backend.prepare(program, { wanted: [program.output] })),
  )
  const results = await Promise.all(
    prepared.map((one, at) => one.run({ weights: weightsFor(programs[at]), seed: 1 })),
  )
  for (const [at, program] of programs.entries())
    expectClose(results[at].get(program.output), await outputOf(referenceBackend, program), 1e-5)
})
