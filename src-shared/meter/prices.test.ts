import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { MOVE_COUNT, singleMove } from '#test/programs'
import * as array from '../array'
import { trace } from '../array/trace'
import { rounds } from '../contest/rounds'
import { bill } from './bill'
import { markStrassen } from './strassen-pass'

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

const product = ([m, k, n], dtype = 'float32') =>
  trace({ width: 2, depth: 1 }, () => ({
    output: array.matmul(array.normal([m, k], dtype), array.normal([k, n], dtype)),
  }))

const withLevels = (program, strassen) => ({
  ...program,
  nodes: program.nodes.map((node) => (node.op === 'matmul' ? { ...node, attributes: { strassen } } : node)),
})

test.for([false, true])(
  'a Strassen product of any shape is right and exactly billed (remote: %s)',
  async (remote) => {
    const side = fc.integer({ min: 1, max: 33 })
    const cases = fc.tuple(
      fc.tuple(side, side, side),
      fc.constantFrom('float32', 'float64'),
      fc.integer({ min: 1, max: 3 }),
    )
    const programs = fc
      .sample(cases, { seed: 1, numRuns: remote ? 4 : 20 })
      .map(([sides, dtype, levels]) => withLevels(product(sides, dtype), levels))
    const tagged = trace({ width: 14, depth: 2 }, ([A, W]) => ({
      output: array.matmul(array.gram(A), array.gram(W)),
    }))
    // Its products differ in shape, share buffers, and are all read after the last.
    const several = trace({ width: 4, depth: 1 }, () => {
      const [A, B, C] = [array.normal([16, 8]), array.normal([8, 12]), array.normal([12, 16])]
      return { output: array.formula('(A @ B) @ C + A @ (B @ C)', { A, B, C }) }
    })
    const marked = [tagged, several].flatMap((program) => [withLevels(program, 1), withLevels(program, 2)])
    await expectFlopscopeToAgree([...programs, ...marked], {
      remote,
      tolerance: 1e-4,
    })
  },
)

test('the Strassen pass nearly halves large products, and gives up levels to stay within the caps', () => {
  const chain = (count) =>
    trace({ width: 1024, depth: 1 }, ([W]) => ({
      output: Array.from({ length: count }).reduce((x) => array.matmul(x, W), W),
    }))
  const billed = (program, round) =>
    bill(markStrassen(program, program.output, { levels: 5, callPrice: 0 }, round), round)
  const share = (program, round) => billed(program, round).flops / bill(program, round).flops

  expect(share(chain(10), rounds.phase2)).toBeCloseTo(0.5467, 4)
  expect(billed(chain(400), rounds.phase2).calls).toBeLessThan(25_000)
  expect(share(chain(400), rounds.phase2)).toBeLessThan(0.9)
  expect(share(chain(10), { ...rounds.phase2, wallLimitSeconds: 1.5 })).toBeGreaterThan(0.6)
  expect(share(chain(10), { ...rounds.phase2, memoryLimitBytes: 3e8 })).toBeGreaterThan(0.6)
  expect(share(product([16, 16, 16]), rounds.phase2)).toBe(1)
})
