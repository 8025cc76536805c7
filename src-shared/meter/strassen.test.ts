import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { seeded } from '#test/fuzz'
import { add, concatenate, formula, gram, matmul, multiply, normal, slice, symmetricProduct } from '../array'
import { trace } from '../array/trace'
import { rounds } from '../contest/rounds'
import { bill } from './bill'
import { checkProgram } from './checklist'
import { graderLimits } from './limits'
import { processMemory } from './memory'
import { scriptOf } from './script'
import { markStrassen } from './strassen-pass'
import { setupSeconds, wallSeconds } from './time'
import { productsOf, workspaceCalls } from './workspaces'

const traced = (body, width = 2) => trace({ width, depth: 1 }, (weights) => ({ output: body(...weights) }))

/** Every product gets these levels, however little they pay. */
function forced(program, levels, leaves, strips = 2) {
  const mark = (node) => {
    const isSymmetric = node.op === 'gram' || node.attributes.isLastStrip
    const strassen = { levels, leaves: isSymmetric ? strips : leaves }
    return { ...node, attributes: { ...node.attributes, strassen } }
  }
  const nodes = program.nodes.map((node) => (node.op === 'matmul' || node.op === 'gram' ? mark(node) : node))
  return { ...program, nodes }
}

const product = ([m, k, n], dtype = 'float32') =>
  traced(() => matmul(normal([m, k], dtype), normal([k, n], dtype)))

function symmetric([k, n], dtype) {
  const x = normal([k, n], dtype)
  return symmetricProduct(x, formula('v↓ * x', { x, v: normal([k], dtype) }))
}

const side = fc.integer({ min: 1, max: 24 })
const cases = fc.record({
  extra: fc.tuple(side, side, side),
  dtype: fc.constantFrom('float32', 'float64'),
  levels: fc.integer({ min: 1, max: 3 }),
  form: fc.constantFrom('whole', 'halves', 'halves', 'symmetric', 'gram'),
  strips: fc.integer({ min: 2, max: 4 }),
})

function programOf({ extra, dtype, levels, form, strips }) {
  const [m, k, n] = extra.map((length) => 2 ** levels + length)
  if (form === 'whole' || form === 'halves') return forced(product([m, k, n], dtype), levels, form)
  const body = () => (form === 'gram' ? add(gram(normal([k, n], dtype)), 1) : symmetric([k, n], dtype))
  return forced(traced(body), levels, 'whole', Math.min(strips, Math.ceil(n / 2 ** levels)))
}

test.for([false, true])('products of any shape are right and exactly billed (remote: %s)', async (remote) => {
  const random = fc.sample(cases, seeded(remote ? 16 : 60)).map(programOf)
  const tagged = traced((W) => matmul(gram(W), gram(add(W, 1))), 14)
  // Its products differ in shape, share buffers and views, and are all read after the last.
  const several = traced(() => {
    const [A, B, C] = [normal([20, 12]), normal([12, 28]), normal([28, 20])]
    return formula('((A @ B) @ C + A @ (B @ C) + (A @ (2 * B)) @ C) / 100', { A, B, C })
  })
  // Wide enough to have been traced in two strips.
  const wide = traced(() => slice(symmetric([5, 390]), 0, 190, 200))
  const shared = [tagged, several, wide].flatMap((each) => [
    forced(each, 1, 'whole'),
    forced(each, 2, 'halves', 3),
  ])
  const programs = [...random, ...shared]
  const outcomes = await expectFlopscopeToAgree(programs, { remote, tolerance: 2e-4 })

  const products = programs.map((program) => productsOf(scriptOf(program)))
  expect(products.at(-1)).toMatchObject([{ sides: [390, 5, 390], leaves: 3 }])
  if (remote) expect(outcomes.map(({ setupCalls }) => setupCalls)).toEqual(products.map(workspaceCalls))
})

const marked = (program, round, options = {}) =>
  markStrassen(program, new Map([[program.output, { levels: 7, callPrice: 0, ...options }]]), round)
const share = (program, round, options) =>
  bill(marked(program, round, options), round).flops / bill(program, round).flops

/** With this many further calls. */
const chain = (count, others = 0) =>
  traced((W) => {
    const h = Array.from({ length: count }).reduce((x) => matmul(x, W), W)
    return Array.from({ length: others }).reduce((x) => add(x, 1), slice(h, 0, 0, 1))
  }, 1024)

test('the pass halves large products, also where a side is an odd multiple of 32, and leaves small ones', () => {
  expect(share(chain(10), rounds.phase2)).toBeLessThan(0.495)
  expect(share(chain(10), rounds.phase2, { levels: 5 })).toBeCloseTo(0.5452, 4)
  expect(share(product([8064, 992, 928]), rounds.phase2)).toBeLessThan(0.505)
  expect(
    share(
      traced(() => symmetric([928, 928])),
      rounds.phase2,
    ),
  ).toBeLessThan(0.55)
  expect(share(product([16, 16, 16]), rounds.phase2)).toBe(1)
})

test("it leaves a tenth of the calls and of the wall time to spare on the grader's worst day", () => {
  const { secondsPerCall, wallFactor } = graderLimits.slowest
  const [few, many] = [8000, 16_000].map((others) =>
    bill(marked(chain(150, others), rounds.phase2), rounds.phase2),
  )
  for (const { calls } of [few, many])
    expect(calls * secondsPerCall).toSatisfy((worst) => worst > 0.3 && worst <= 0.36)
  expect(many.flops).toBeGreaterThan(few.flops)

  const hurried = { ...rounds.phase2, wallLimitSeconds: 2 }
  expect(wallSeconds(marked(chain(10), hurried)).total * wallFactor).toBeLessThanOrEqual(1.8)
  expect(share(chain(10), hurried)).toBeLessThan(0.7)
})

test('it keeps within the memory, and makes no more views than set-up has time for', () => {
  const cramped = { ...rounds.phase2, memoryLimitBytes: 8e8 }
  expect(processMemory(marked(chain(10), cramped)).bytes).toBeLessThan(8e8)
  expect(share(chain(10), cramped)).toBeLessThan(0.6)

  const varied = traced((W) => {
    const parts = Array.from({ length: 200 }, (_, at) =>
      matmul(normal([512 + 32 * at, 1024]), multiply(W, at + 2)),
    )
    return concatenate(parts.map((part) => slice(part, 0, 0, 1)))
  }, 1024)
  const round = { ...rounds.phase2, wallLimitSeconds: 3600 }
  const program = marked(varied, round)
  expect(setupSeconds(program).total).toBeGreaterThan(2.5)
  expect(checkProgram({ program, round, bill: bill(program, round) })).toContainEqual(
    expect.objectContaining({ id: 'setup', state: 'pass' }),
  )
})
