// Bills that have surprised contestants, at the figures that they and the starter kit published.
import { expect, test } from 'vitest'
import * as array from '../array'
import type { Tensor } from '../array'
import { trace } from '../array/trace'
import { builtInBlocks } from '../blocks'
import type { Block } from '../blocks/define'
import { resolveRound, rounds } from '../contest/rounds'
import { compile } from '../pipeline/compile'
import { presetNamed } from '../pipeline/presets'
import { bill } from './bill'

type Body = (A: Tensor, B: Tensor) => Tensor

const { select, gram, sandwich, multiply, column, cast } = array
const row = (x: Tensor) => select(x, 0, 0)

function priceOf(operation: string, width: number, body: Body) {
  const program = trace({ width, depth: 2 }, ([A, B]) => ({ output: body(A, B) }))
  return bill(program, rounds.phase2).byOperation.find((line) => line.operation === operation)!.flops
}

const afterCdf: Body = (A, B) => array.matmul(array.normCdf(row(A)), B)

test.for<[string, string, number, Body, number]>([
  ['a reshape is not free', 'reshape', 1000, (A) => array.reshape(row(A), [10, 100]), 1000],
  ['the normal cdf runs in float64', 'normCdf', 1024, afterCdf, 98_304],
  ['and is cast back', 'cast', 1024, afterCdf, 2048],
  ['so what follows stays cheap', 'matmul', 1024, afterCdf, 2_096_128],
  [
    'and costs double if it is not',
    'matmul',
    1024,
    (A, B) => array.matmul(array.normCdf(cast(row(A), 'float64')), B),
    4_192_256,
  ],
  ['a symmetric sandwich has a discount', 'sandwich', 8, (A, B) => sandwich(gram(A), B), 1500],
  [
    'which a write into the matrix ends',
    'sandwich',
    8,
    (A, B) => sandwich(array.withDiagonal(gram(A), 0), B),
    1920,
  ],
  ['a masked symmetric matrix is billed whole', 'multiply', 8, (A, B) => multiply(gram(A), B), 64],
  ['and has lost its discount', 'sandwich', 8, (A, B) => sandwich(multiply(gram(A), B), B), 1920],
  [
    'a broadcast is billed by its output',
    'add',
    1024,
    (A, B) => array.add(column(row(A)), array.expand(row(B), 0)),
    1_048_576,
  ],
  ['a shuffle is a gather', 'take', 1000, (A, B) => array.take(A, array.argsort(row(B))), 4_000_000],
  ['a solve has a price for its right-hand side', 'solve', 8, (A, B) => array.solve(A, row(B)), 469],
  ['and for each further one', 'solve', 8, (A) => array.solve(A, array.normal([8, 100])), 341 + 100 * 128],
  ['a reduced QR pays for Q', 'qr', 256, (A) => array.orthonormalize(cast(A, 'float64')), 89_478_488],
  ['work on a Cholesky factor is billed', 'multiply', 64, (A) => multiply(array.cholesky(gram(A)), 2), 4096],
])('%s', ([, operation, width, body, flops]) => {
  expect(priceOf(operation, width, body)).toBe(flops)
})

test("our prices add up to the published bills of the starter kit's two examples", () => {
  const price = (operation: string, body: Body) => priceOf(operation, 1024, body)
  const vector = price('add', (A) => array.add(row(A), 1))
  const matvec = price('matmul', (A, B) => array.matmul(row(A), B))
  const gaussian =
    price('normCdf', afterCdf) + price('normPdf', (A) => array.normPdf(row(A))) + 2 * price('cast', afterCdf)
  const meanLayer = 2 * matvec + price('multiply', multiply) + gaussian + 16 * vector
  expect(vector + 16 * meanLayer).toBe(86_639_616)

  const tag = price('asSymmetric', array.asSymmetric)
  const covarianceLayer =
    price('sandwich', (A, B) => sandwich(gram(A), B)) +
    tag +
    matvec +
    gaussian +
    19 * vector +
    price('outer', (A) => array.formula('u ⊗ u', { u: row(A) })) +
    price('multiply', (A, B) => multiply(gram(A), gram(B))) +
    price('where', (A, B) => array.where(array.greater(row(A), 0), row(B), 0)) +
    price('max', (A) => array.max(row(A))) +
    price('exp', (A) => array.exp(cast(array.sum(A), 'float64')))
  expect(vector + tag + 16 * covarianceLayer).toBe(51_709_240_799)
})

test('an estimate with its axes swapped is said to look transposed', () => {
  const { declaration, schema } = builtInBlocks.get('mean-propagation')!
  const swapped: Block = {
    declaration,
    schema,
    body: () => ({ estimate: { means: array.normal([256, 8]) } }),
  }
  const catalogue = new Map([...builtInBlocks, [declaration.type, swapped]])
  expect(() =>
    compile(presetNamed('mean-propagation'), resolveRound({ round: 'warmup' }), catalogue),
  ).toThrow('depth 8 by width 256, not (256, 8), which looks transposed')
})
