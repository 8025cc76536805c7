/** Every operation on every fast back end against the reference, whole and cut into tiny tiles. */
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import * as np from '#shared/array/index'
import type { Tensor } from '#shared/array/index'
import { ARITHMETIC_OPS, REDUCTION_OPS, UNARY_OPS, sizeOf, type Op, type Shape } from '#shared/array/program'
import { input } from '#shared/array/trace'
import { ALL_LARGE, expectClose, outputOf, programOf } from '#test/backends'
import { findVulkanDriver } from '#test/tools'
import { openCpu } from './cpu'
import { openGpu } from './gpu'
import { installDawn } from './gpu/dawn'
import { referenceBackend } from './reference'

const SPECIAL = [NaN, Infinity, -Infinity, 0, 1, -1]

/** Random choices for one case. `array` is finite; `wild` also holds NaNs, infinities and ties. */
function chooser(generate: fc.GeneratorValue, dtype: np.FloatDType) {
  const int = (min: number, max: number) => generate(fc.integer, { min, max })
  const length = () => int(1, 7)
  const shape = (least = 1, most = 4) => Array.from({ length: int(least, most) }, length)
  const array = (of: Shape = shape()) => np.negative(np.normal(of, dtype))
  const wild = (of: Shape = shape()) => {
    const odd = Array.from({ length: sizeOf(of) }, () => SPECIAL[int(0, 5)])
    return np.where(np.greater(array(of), 1), np.constant(odd, of, dtype), array(of))
  }
  const broadcastTo = (of: Shape) => wild(of.slice(int(0, of.length - 1)).map((n) => (int(0, 3) ? n : 1)))
  const pair = (): [np.Value, np.Value] => {
    const x = wild()
    const y = int(0, 4) ? broadcastTo(x.shape) : [-1, 0.5, Infinity][int(0, 2)]
    return int(0, 1) ? [x, y] : [y, x]
  }
  const axis = (x: Tensor) => int(0, x.shape.length - 1)
  const square = (n = length()) => array([n, n])
  const definite = (n = length()) => np.add(np.gram(square(n)), np.multiply(np.eye(n, dtype), n))
  return { dtype, int, length, shape, array, wild, broadcastTo, pair, axis, square, definite }
}
type Case = (choose: ReturnType<typeof chooser>, weights: readonly Tensor[]) => Tensor | Tensor[]

const family = <O extends Op>(ops: readonly O[], make: (op: O) => Case) =>
  Object.fromEntries(ops.map((op) => [op, make(op)])) as Record<O, Case>

const CASES: Record<Op, Case> = {
  ...family([...UNARY_OPS, 'normCdf', 'normPdf'], (op) => (c) => np[op](c.wild())),
  ...family([...ARITHMETIC_OPS, 'greater', 'greaterEqual'], (op) => (c) => np[op](...c.pair())),
  ...family(REDUCTION_OPS, (op) => (c) => {
    const x = c.int(0, 1) ? c.wild() : c.array()
    return [np[op](x, c.axis(x)), np[op](x)]
  }),
  weights: (_, [w]) => np.matmul(w, w),
  input: (c) => np.add(input('x', c.shape(), c.dtype), 1),
  scalar: (c) => np.add(c.array(), 0.1),
  constant: (c) => np.take(c.array([3]), np.constant([2, -1, 0], [3], 'int64')),
  full: (c) => np.add(np.full([c.length(), 3], 2.5, c.dtype), c.array([3])),
  eye: (c) => np.matmul(np.eye(3, c.dtype), c.array([3, c.length()])),
  normal: (c) => [np.normal(c.shape(), 'float32'), np.normal(c.shape(), 'float64'), c.array()],
  logicalAnd: (c) => {
    const x = c.wild()
    return np.logicalAnd(x, np.greater(c.broadcastTo(x.shape), 0))
  },
  where: (c) => {
    const x = c.wild()
    return np.where(np.greater(c.broadcastTo(x.shape), 0), x, c.int(0, 1) ? c.broadcastTo(x.shape) : 0)
  },
  cast: (c) => [
    np.cast(c.wild(), 'bool'),
    np.cast(np.multiply(c.array(), 9), 'int64'),
    np.cast(c.wild(), c.dtype === 'float32' ? 'float64' : 'float32'),
  ],
  matmul: (c) => {
    const [stack, inner] = [c.shape(0, 2), c.length()]
    const batch = () => stack.slice(c.int(0, stack.length)).map((n) => (c.int(0, 3) ? n : 1))
    const left = c.int(0, 3) ? [...batch(), c.length(), inner] : [inner]
    const right = c.int(0, 3) ? [...batch(), inner, c.length()] : [inner]
    const turned = (shape: Shape) => np.transpose(c.array(shape.toReversed()))
    const rectified = np.relu(np.matmul(c.wild([c.length(), inner]), c.array([inner, 3])))
    return [
      np.matmul(c.array(left), c.array(right)),
      np.matmul(turned(left), turned(right)),
      np.matmul(turned(left), c.array(right)),
      rectified,
    ]
  },
  outer: (c) => np.add(np.outer(c.wild([c.length()]), c.wild([3])), c.array([3])),
  gram: (c) => [np.gram(c.array(c.shape(2, 2))), np.gram(np.transpose(c.array(c.shape(2, 2))))],
  sandwich: (c) => {
    const n = c.length()
    return [np.sandwich(c.square(n), c.array([n, c.length()])), np.sandwich(c.definite(n), c.square(n))]
  },
  transpose: (c) => {
    const x = c.array([2, ...c.shape(1, 3)])
    const shift = c.int(1, x.shape.length - 1)
    const rotation = x.shape.map((_, axis) => (axis + shift) % x.shape.length)
    return [np.transpose(x, rotation), np.transpose(c.array([7, 2, 3]), [0, 2, 1])]
  },
  slice: (c) => {
    const x = c.array([...c.shape(0, 2), 9, ...c.shape(0, 1)])
    return np.negative(np.slice(x, x.shape.indexOf(9), c.int(1, 4), c.int(5, 9), c.int(1, 2)))
  },
  select: (c) => {
    const x = c.array(c.shape(2))
    const axis = c.axis(x)
    return np.select(x, axis, c.int(0, x.shape[axis] - 1))
  },
  expand: (c) => np.add(np.expand(c.array([7, 2]), c.int(0, 2)), c.array([1])),
  diagonal: (c) => np.diagonal(c.square()),
  reshape: (c) => {
    const shape = c.shape(2)
    return np.negative(
      np.reshape(c.array([...shape, 2]), [...(c.int(0, 1) ? shape : shape.toReversed()), 1, 2]),
    )
  },
  concatenate: (c) => {
    const shape = c.shape()
    const axis = c.int(0, shape.length - 1)
    const joined = np.concatenate(
      c.shape(2).map((length) => c.array(shape.with(axis, length))),
      axis,
    )
    return [
      np.add(joined, c.array(joined.shape)),
      np.concatenate([np.greater(joined, 0), np.greater(joined, 1)]),
    ]
  },
  stack: (c) => {
    const shape = c.shape(1, 3)
    return [np.stack(c.shape().map(() => c.array(shape))), np.stack([np.sum(c.array()), np.max(c.array())])]
  },
  take: (c) => {
    const x = c.array()
    const axis = c.axis(x)
    const indices = np.argsort(c.array([x.shape[axis]]))
    return [
      np.take(x, np.concatenate([indices, indices]), axis),
      np.take(indices, indices),
      np.take(np.greater(x, 0), indices, axis),
    ]
  },
  diag: (c) => np.diag(c.wild([c.length()])),
  withDiagonal: (c) => {
    const n = c.length()
    const x = c.wild([n, n])
    return [np.withDiagonal(x, c.wild([n])), np.withDiagonal(x, 0), x]
  },
  asSymmetric: (c) => {
    const x = c.square()
    return np.asSymmetric(np.add(x, np.transpose(x)))
  },
  argsort: (c) => np.argsort(c.wild([c.int(1, 40)])),
  cholesky: (c) => np.cholesky(c.definite()),
  solve: (c) => {
    const n = c.length()
    return np.solve(c.definite(n), c.array([n, ...c.shape(0, 1)]))
  },
  qr: (c) => np.orthonormalize(c.array([c.int(8, 12), c.length()])),
  eigh: (c) => np.eigh(c.definite()).values,
  part: (c) => {
    const { values, vectors } = np.eigh(c.definite())
    return np.matmul(np.multiply(vectors, np.sqrt(values)), np.transpose(vectors))
  },
}

const TINY = { elements: 4, rows: 2 }
const gpu = (change = {}) =>
  installDawn().then(async () => openGpu(await openCpu(1), { small: 0, ...change }))

describe.for([
  { name: 'cpu', open: () => openCpu(1), runs: 12 },
  { name: 'cpu, fused', open: () => openCpu(1, ALL_LARGE), runs: 12 },
  { name: 'cpu in tiles', open: () => openCpu(1, { ...ALL_LARGE, tileSize: TINY }), runs: 12 },
  { name: 'gpu', open: () => gpu(), runs: 6 },
  { name: 'gpu in tiles', open: () => gpu({ tileSize: TINY }), runs: 2 },
])('$name', ({ name, open, runs }) => {
  test.skipIf(name.startsWith('gpu') && !findVulkanDriver()).for(Object.keys(CASES) as Op[])(
    '%s',
    async (op) => {
      const backend = await open()
      const property = fc.asyncProperty(
        fc.gen(),
        fc.constantFrom('float32', 'float64'),
        async (generate, dtype) => {
          const program = programOf((weights) => CASES[op](chooser(generate, dtype), weights))
          expect(program.nodes.map((node) => node.op)).toContain(op)
          const isWide = program.nodes.every((node) => node.dtype !== 'float32')
          expectClose(
            await outputOf(backend, program),
            await outputOf(referenceBackend, program),
            isWide ? 1e-12 : 2e-5,
          )
        },
      )
      await fc.assert(property, {
        seed: 7 + name.length,
        numRuns: runs,
        endOnFailure: true,
        includeErrorInReport: true,
      })
      await backend.dispose()
    },
  )
})
