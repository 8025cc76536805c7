import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { MOVE_COUNT, singleMove } from '#test/programs'
import * as array from '../array'
import { trace } from '../array/trace'
import { rounds } from '../contest/rounds'
import { bill } from './bill'

const moves = (each) =>
  Array.from({ length: MOVE_COUNT }, (_, index) =>
    fc.sample(singleMove(index), { seed: index, numRuns: each }),
  ).flat()

const billOf = (width, body) =>
  bill(
    trace({ width, depth: 2 }, (weights) => ({ output: body(...weights) })),
    rounds.phase2,
  )
const priceOf = (operation, width, body) =>
  billOf(width, body).byOperation.find((line) => line.operation === operation).flops

test('every operation costs what flopscope charges, over shapes, dtypes and symmetry tags', async () => {
  const programs = moves(20)
  const billed = new Set(programs.flatMap(({ nodes }) => nodes.map(({ op }) => op)))
  expect(billed.size).toBe(54)
  await expectFlopscopeToAgree(programs)
})

test("every operation also runs, at the same price, through the grader's client and server", async () => {
  await expectFlopscopeToAgree(moves(2), { remote: true })
})

test("the starter kit's published prices for one covariance update hold", () => {
  expect(priceOf('sandwich', 1024, (A, W) => array.sandwich(array.gram(A), W))).toBe(3_220_700_672)
  expect(priceOf('sandwich', 1024, (A, W) => array.sandwich(A, W))).toBe(4_292_870_144)
  expect(priceOf('asSymmetric', 1024, (A) => array.asSymmetric(A))).toBe(7_340_031)
})

test('work that needs neither weights nor draws is not billed', () => {
  expect(billOf(8, (W) => array.add(W, array.exp(array.ones([8])))).flops).toBe(64)
})

test('calls are billed as time in Phase 1 and not in Phase 2', () => {
  const program = trace({ width: 8, depth: 1 }, ([W]) => ({ output: array.negative(W) }))
  expect(bill(program, rounds.phase1).effectiveCompute).toBe(64 + 2 * 1.1e6)
  expect(bill(program, rounds.phase2).effectiveCompute).toBe(64)
})
