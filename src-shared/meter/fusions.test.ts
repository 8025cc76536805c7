import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { seeded } from '#test/fuzz'
import * as array from '../array'
import { operandsOf } from '../array/program'
import { trace } from '../array/trace'
import { rounds } from '../contest/rounds'
import { sum } from '../contest/statistics'
import { compile } from '../pipeline/compile'
import { presets } from '../pipeline/presets'
import { printEstimator } from '../python/estimator'
import { bill } from './bill'
import { price } from './prices'
import { scriptOf } from './script'

const unfusedFlops = (program) =>
  sum(program.nodes.map((node) => (node.setup ? 0 : price(node, operandsOf(program, node)))))

/** Each takes arrays of any rank, with every side 4 or 1. Where it does not apply, it throws and is skipped. */
const MOVES = [
  (x, y) => array.multiply(x, y),
  (x, y) => array.multiply(y, x),
  (x, y) => array.multiply(array.column(y), x),
  (x, y) => array.multiply(array.column(x), y),
  (x) => array.square(x),
  (x, y) => array.outer(x, y),
  (x, _, n) => array.sum(x, n % x.shape.length),
  (x, _, n) => array.select(x, n % x.shape.length, n % 3),
  (x, _, n) => array.expand(x, n % (x.shape.length + 1)),
  (x, _, n) => array.slice(x, n % x.shape.length, n % 4, (n % 4) + 1),
  (x, y, n) => array.concatenate([array.slice(x, n % 2, 1), array.slice(x, n % 2, 0, 1)], n % 2),
  (x, _, n) => array.formula('a - b', { a: array.select(x, n % 2, 0), b: array.select(x, n % 2, 3) }),
  (x, y) => array.multiply(array.multiply(x, y), array.withDiagonal(y, 2)),
]

const steps = fc.array(fc.tuple(fc.nat(MOVES.length + 3), fc.nat(99), fc.nat(99)), {
  minLength: 25,
  maxLength: 40,
})

function programOf(chosen) {
  return trace({ width: 4, depth: 1 }, ([W]) => {
    const shapes = [[4], [4], [4], [4, 4], [4, 4], [4, 4, 4]]
    const leaves = [
      ...shapes.map((shape) => array.normal(shape)),
      array.gram(W),
      array.normal([4], 'float64'),
    ]
    const ends = []
    let x = W
    for (const [move, other, n] of chosen) {
      const y = array.tanh(leaves[other % leaves.length])
      try {
        x = MOVES[move](x, y, n)
      } catch {
        if (move < MOVES.length) continue
        ends.push(array.sum(array.tanh(x)))
        x = leaves[n % leaves.length]
      }
    }
    return { output: [...ends, x].reduce((a, b) => array.add(a, b), W) }
  })
}

test.for([false, true])('joined calls cost and give what their parts do (remote: %s)', async (remote) => {
  const programs = fc.sample(steps, seeded(remote ? 25 : 120)).map(programOf)
  const kinds = programs.flatMap((program) =>
    scriptOf(program).nodes.flatMap(({ fused }) => fused?.kind ?? []),
  )
  expect(new Set(kinds)).toEqual(new Set(['index', 'views', 'view', 'einsum']))
  for (const program of programs) expect(bill(program, rounds.phase2).flops).toBe(unfusedFlops(program))
  await expectFlopscopeToAgree(programs, { remote })
})

test('a weighted sum of products is one call, and so are the rows of a matrix', () => {
  const program = trace({ width: 4, depth: 2 }, ([A, B]) => {
    const [u, v] = [0, 1].map((row) => array.select(A, 0, row))
    return { output: array.formula('cs(u↓ * A * B) + v', { A, B, u, v }) }
  })
  expect(bill(program, rounds.phase2).calls).toBe(2 + 3)
  const { source } = printEstimator(program, rounds.phase2, { name: '' })
  expect(source).toContain('fnp.unstack(weights[0])')
  expect(source).toContain('times("i,ij,ij->j", parts[0], weights[0], weights[1])')
})

test('no preset without the Strassen block has its FLOPs changed', () => {
  for (const { pipeline, round } of presets) {
    if (pipeline.blocks.some(({ type }) => type === 'strassen')) continue
    const program = compile(pipeline, rounds[round])
    expect(bill(program, rounds[round]).flops, pipeline.name).toBe(unfusedFlops(program))
  }
})
