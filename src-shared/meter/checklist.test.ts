import { expect, test } from 'vitest'
import {
  add,
  cast,
  matmul,
  mean,
  multiply,
  normal,
  slice,
  sum,
  transpose,
  constant,
  outer,
  exp,
  type Tensor,
} from '../array'
import { billedTo, trace } from '../array/trace'
import { nextSteps } from '../contest/official'
import { resolveRound, rounds, type Round } from '../contest/rounds'
import { bill } from './bill'
import { checkArchive, checkImports, checkProgram } from './checklist'
import { peakMemory } from './memory'

type Body = (weights: readonly Tensor[]) => Tensor

const programOf = (body: Body, round: Round) =>
  trace(round, (weights) => ({ output: billedTo('culprit', () => body(weights)) }))

function item(id: string, body: Body, round = rounds.phase2) {
  const program = programOf(body, round)
  return checkProgram({ program, round, bill: bill(program, round) }).find((found) => found.id === id)!
}

/** The cast of the one matrix, the slice, and then additions. */
const calls =
  (count: number): Body =>
  ([W]) =>
    Array.from({ length: count - 2 }).reduce<Tensor>((x) => add(x, 1), slice(W, 0, 0, 1))

test("where unmetered time is capped, calls are held against the grader's slowest day", () => {
  const states = [20_000, 23_009, 25_100, 25_200].map((count) => item('calls', calls(count)).state)
  expect(states).toEqual(['pass', 'warn', 'warn', 'fail'])
  expect(item('calls', calls(23_009)).reading).toBe(
    '23,009, about 254 ms unmetered, 366 ms at worst, of 400 ms',
  )
  expect(item('calls', calls(25_200))).toMatchObject({
    block: 'culprit',
    remedy: expect.stringContaining('fewer'),
  })
  expect(item('calls', calls(30_000), rounds.phase1).state).toBe('pass')
})

test('so is wall time, and set-up warns from 2.8 s', () => {
  // 10,000 calls take 3.6 s, and 4.5 s at worst.
  const state = (wallLimitSeconds) =>
    item('time', calls(10_000), { ...rounds.phase2, wallLimitSeconds }).state
  expect([4, 5, 6].map(state)).toEqual(['fail', 'warn', 'pass'])
  const ramp = () => constant(Array.from({ length: 10_000 }, (_, index) => index))
  // Each exp takes 0.32 s, after 1.4 s of imports.
  const table =
    (steps) =>
    ([W]) =>
      multiply(
        W,
        mean(Array.from({ length: steps }).reduce<Tensor>((x) => exp(x), outer(ramp(), add(ramp(), 1)))),
      )
  expect([4, 5, 9].map((steps) => item('setup', table(steps)).state)).toEqual(['pass', 'warn', 'fail'])
})

test("an export too large for whest's subprocess runner is told to use the other, in a round that allows it", () => {
  const large: Body = () => sum(add(normal([750_000, 1024]), normal([750_000, 1024])))
  expect(item('memory', large, rounds.phase1)).toMatchObject({
    state: 'warn',
    remedy: expect.stringContaining('--runner local'),
  })
  const commands = (bytes) =>
    nextSteps(rounds.phase1, bytes)
      .commands.map(({ command }) => command)
      .join()
  expect(commands(9e9)).toContain('--runner local')
  expect(commands(1e9)).toContain('--runner subprocess')
})

test("only an export for the grader's round is offered for submission", () => {
  const all = [...Object.values(rounds), resolveRound({ width: 16 }), resolveRound({ flopBudget: 1e13 })]
  for (const round of all) {
    const { commands, notForSubmission } = nextSteps(round, 0)
    const isOffered = commands.some(({ command }) => command.startsWith('whest submit'))
    expect([isOffered, notForSubmission === null]).toEqual([round.name === 'phase2', round.name === 'phase2'])
  }
})

test('an array over 1 GB warns, and one over 4 GiB is refused', () => {
  const state = (shape: number[]) => item('array', () => sum(normal(shape))).state
  expect(
    [
      [200_000, 1024],
      [250_000, 1024],
      [16, 65_536, 1024],
      [16, 65_537, 1024],
    ].map(state),
  ).toEqual(['pass', 'warn', 'warn', 'fail'])
})

test('peak memory counts what is alive together, and a view keeps its base alive', () => {
  const size = 4 * 1000 * 1000
  const peak = (body: Body) => Math.round(peakMemory(programOf(body, rounds.warmup)).bytes / size)
  const draw = () => normal([1000, 1000])
  expect(peak(() => sum(exp(exp(exp(exp(draw()))))))).toBe(2)
  expect(peak(() => sum(transpose(transpose(draw()))))).toBe(1)
  expect(peak(() => sum(add(slice(draw(), 0, 0, 1), exp(draw()))))).toBe(3)
  const three = item('memory', () => sum(add(normal([750_000, 1024]), normal([750_000, 1024]))))
  expect(three).toMatchObject({ state: 'fail', block: 'culprit' })
})

test('the budget must leave room for float64 weights on the grader', () => {
  const product: Body = ([W]) => matmul(W, W)
  const { flops, castAllowance } = bill(programOf(product, rounds.phase2), rounds.phase2)
  const state = (flopBudget: number, name: Round['name']) =>
    item('budget', product, { ...rounds.phase2, flopBudget, name }).state
  expect([flops - 1, flops, flops + castAllowance].map((budget) => state(budget, 'phase2'))).toEqual([
    'fail',
    'fail',
    'pass',
  ])
  expect([flops - 1, flops].map((budget) => state(budget, 'custom'))).toEqual(['fail', 'warn'])
})

test('slow work fails the limit on time where it runs', () => {
  const ramp = () => constant(Array.from({ length: 10_000 }, (_, index) => index))
  const slowTable: Body = ([W]) =>
    multiply(W, mean(exp(Array.from({ length: 15 }).reduce<Tensor>(exp, outer(ramp(), add(ramp(), 1))))))
  expect([item('setup', slowTable).state, item('time', slowTable).state]).toEqual(['fail', 'pass'])
  const slowEstimate: Body = () =>
    sum(Array.from({ length: 400 }).reduce<Tensor>((x) => exp(x), normal([10_000, 10_000])))
  expect([item('setup', slowEstimate).state, item('time', slowEstimate).state]).toEqual(['pass', 'fail'])
})

test('float64 work that raises the score is flagged where it starts', () => {
  const round = resolveRound({ flopBudget: 1e10 })
  const wide = item('precision', ([W]) => matmul(cast(W, 'float64'), W), round)
  expect(wide).toMatchObject({ state: 'warn', block: 'culprit', remedy: expect.stringContaining('cast') })
  expect(item('precision', ([W]) => matmul(W, W), round).state).toBe('pass')
})

test("an import that the grader lacks blocks, but not one in a user's note", () => {
  const source = '"""A note \\"""\nimport torch\n"""\n# import scipy\nimport flopscope.numpy as fnp\n'
  expect(checkImports(source)).toMatchObject({ state: 'pass', reading: 'flopscope' })
  expect(checkImports(`${source}from numpy import eye\n`)).toMatchObject({
    state: 'fail',
    remedy: expect.stringContaining('numpy'),
  })
})

test('an archive holds at most 50 MiB', () => {
  const state = (bytes: number) => checkArchive('', [{ name: 'estimator.py', bytes }]).state
  expect([52_428_800, 52_428_801].map(state)).toEqual(['pass', 'fail'])
})
