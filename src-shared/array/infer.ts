/** The shape, dtype and symmetry tag of each operation's result, as flopscope gives them. */
import { UserError } from '../errors'
import {
  ARITHMETIC_OPS,
  COMPARISON_OPS,
  REDUCTION_OPS,
  UNARY_OPS,
  sameRule,
  sizeOf,
  type ArrayType,
  type Attributes,
  type DType,
  type Op,
  type Shape,
} from './program'

export interface Operand extends ArrayType {
  id: number
}
type Operands = readonly Operand[]

class Mismatch extends Error {}

function need(condition: boolean, what: string): void {
  if (!condition) throw new Mismatch(what)
}

const isLength = (length: number): boolean => Number.isInteger(length) && length > 0
const typed = (shape: Shape, dtype: DType, symmetric = false): ArrayType => ({ shape, dtype, symmetric })
const isSquare = (shape: Shape): boolean => shape.length === 2 && shape[0] === shape[1]
export const sameShape = (a: Shape, b: Shape): boolean =>
  a === b || (a.length === b.length && a.every((length, axis) => length === b[axis]))

function square({ shape }: ArrayType): number {
  need(isSquare(shape), 'a square matrix')
  return shape[0]
}

function vector({ shape }: ArrayType): number {
  need(shape.length === 1, 'a vector')
  return shape[0]
}

function lengthAlong({ shape }: ArrayType, axis: number): number {
  if (!(axis in shape)) throw new Mismatch(`an array with an axis ${axis}`)
  return shape[axis]
}

function broadcast(a: Shape, b: Shape): Shape {
  if (b.length === 0 || sameShape(a, b)) return a
  const [long, short] = a.length < b.length ? [b, a] : [a, b]
  if (short.length === 0) return long
  return long.map((length, axis) => {
    const other = axis < long.length - short.length ? 1 : short[axis - long.length + short.length]
    need(length === other || length === 1 || other === 1, 'shapes that broadcast')
    return Math.max(length, other)
  })
}

function elementwise(operands: Operands, dtype: DType): ArrayType {
  let { shape } = operands[0]
  for (let at = 1; at < operands.length; at++) shape = broadcast(shape, operands[at].shape)
  const keepsTag = shape.length === 2 && operands.every((x) => x.symmetric || x.shape.length === 0)
  return typed(shape, dtype, keepsTag)
}

function matmul([a, b]: Operands): ArrayType {
  const inner = b.shape.length === 1 ? b.shape[0] : b.shape.at(-2)
  need(inner !== undefined && a.shape.at(-1) === inner, 'inner lengths that match')
  const batch = broadcast(a.shape.slice(0, -2), b.shape.slice(0, -2))
  const columns = b.shape.length === 1 ? [] : b.shape.slice(-1)
  return typed([...batch, ...a.shape.slice(-2, -1), ...columns], a.dtype, a.id === b.id && a.symmetric)
}

const RULES: { [O in Op]: (operands: Operands, attributes: Attributes[O]) => ArrayType } = {
  ...sameRule([...UNARY_OPS, ...ARITHMETIC_OPS], (xs: Operands) => elementwise(xs, xs[0].dtype)),
  ...sameRule(COMPARISON_OPS, (xs: Operands) => elementwise(xs, 'bool')),
  ...sameRule(REDUCTION_OPS, ([x]: Operands, { axis }: Attributes['sum']) => {
    if (axis === null) return typed([], x.dtype)
    lengthAlong(x, axis)
    return typed(x.shape.toSpliced(axis, 1), x.dtype)
  }),
  ...sameRule(['normCdf', 'normPdf'], ([x]: Operands) => typed(x.shape, 'float64')),

  weights: (_, { width }) => typed([width, width], 'float32'),
  input: (_, { shape, dtype }) => typed(shape, dtype),
  scalar: (_, { value, dtype }) => {
    need(!Number.isNaN(value), 'a number, not NaN')
    return typed([], dtype)
  },
  constant: (_, { values, shape, dtype }) => {
    need(shape.length > 0 && values.length === sizeOf(shape), `${sizeOf(shape)} values on one axis or more`)
    return typed(shape, dtype)
  },
  full: (_, { shape, dtype }) => {
    // flopscope would tag any two equal axes of a larger array, and tags here cover matrices alone.
    need(shape.length === 1 || shape.length === 2, 'the shape of a vector or a matrix')
    return typed(shape, dtype, isSquare(shape))
  },
  eye: (_, { size, dtype }) => typed([size, size], dtype, true),
  normal: (_, { shape, dtype }) => typed(shape, dtype),

  where: (xs) => {
    need(xs[0].dtype === 'bool', 'a comparison as its condition')
    return typed(xs.map((x) => x.shape).reduce(broadcast), xs[1].dtype)
  },
  cast: ([x], { dtype }) => typed(x.shape, dtype),

  matmul,
  outer: ([u, v]) => typed([vector(u), vector(v)], u.dtype, u.id === v.id),
  gram: ([x]) => {
    need(x.shape.length === 2, 'a matrix')
    return typed([x.shape[1], x.shape[1]], x.dtype, true)
  },
  sandwich: ([s, w]) => {
    need(w.shape.length === 2 && w.shape[0] === square(s), 'a matrix with as many rows as the square one')
    return typed([w.shape[1], w.shape[1]], s.dtype, s.symmetric)
  },

  transpose: ([x], { axes }) => {
    need(axes.length === x.shape.length && new Set(axes).size === axes.length, 'each axis once')
    return typed(
      axes.map((axis) => lengthAlong(x, axis)),
      x.dtype,
    )
  },
  slice: ([x], { axis, start, stop, step }) => {
    if (!(0 <= start && start < stop && stop <= lengthAlong(x, axis)))
      throw new Mismatch(`room for ${start}:${stop} on axis ${axis}`)
    return typed(x.shape.with(axis, Math.ceil((stop - start) / step)), x.dtype)
  },
  select: ([x], { axis, index }) => {
    // One element of a vector would be a numpy scalar, whose arithmetic escapes the meter.
    need(x.shape.length > 1, 'a matrix or a stack (take a slice of a vector)')
    need(0 <= index && index < lengthAlong(x, axis), `an index ${index} on axis ${axis}`)
    return typed(x.shape.toSpliced(axis, 1), x.dtype)
  },
  expand: ([x], { axis }) => {
    need(0 <= axis && axis <= x.shape.length, `room for a new axis ${axis}`)
    return typed(x.shape.toSpliced(axis, 0, 1), x.dtype)
  },
  diagonal: ([x]) => typed([square(x)], x.dtype),

  reshape: ([x], { shape }) => {
    need(sizeOf(shape) === sizeOf(x.shape), `${sizeOf(shape)} elements`)
    return typed(shape, x.dtype)
  },
  concatenate: (xs, { axis }) => {
    const length = xs.reduce((total, x) => total + lengthAlong(x, axis), 0)
    const shape = xs[0].shape.with(axis, length)
    need(
      xs.every((x) => sameShape(x.shape.with(axis, length), shape)),
      `shapes that differ on axis ${axis} alone`,
    )
    return typed(shape, xs[0].dtype)
  },
  stack: (xs) => {
    need(
      xs.every((x) => sameShape(x.shape, xs[0].shape)),
      'equal shapes',
    )
    return typed([xs.length, ...xs[0].shape], xs[0].dtype)
  },
  take: ([x, indices], { axis }) => {
    need(indices.dtype === 'int64', 'int64 indices')
    lengthAlong(x, axis)
    return typed(x.shape.with(axis, vector(indices)), x.dtype)
  },
  diag: ([v]) => typed([vector(v), vector(v)], v.dtype, true),
  withDiagonal: ([x, v]) => {
    need(sameShape(v.shape, [square(x)]) || v.shape.length === 0, 'one value for each row')
    return typed(x.shape, x.dtype)
  },
  asSymmetric: ([x]) => typed([square(x), square(x)], x.dtype, true),

  argsort: ([v]) => typed([vector(v)], 'int64'),
  cholesky: ([x]) => typed([square(x), square(x)], x.dtype),
  solve: ([a, b]) => {
    need(b.shape.length <= 2 && b.shape[0] === square(a), 'a right-hand side with as many rows')
    return typed(b.shape, a.dtype)
  },
  qr: ([{ shape, dtype }]) => {
    need(shape.length === 2 && shape[0] >= shape[1], 'a tall or square matrix')
    return { ...typed(shape, dtype), parts: [typed(shape, dtype), typed([shape[1], shape[1]], dtype)] }
  },
  eigh: ([x]) => ({
    ...typed(x.shape, x.dtype),
    parts: [typed([square(x)], x.dtype), typed(x.shape, x.dtype)],
  }),
  part: ([{ parts = [] }], { index }) => parts[index],
}

export function infer<O extends Op>(op: O, operands: Operands, attributes: Attributes[O]): ArrayType {
  try {
    const type = RULES[op](operands, attributes)
    if (!type.shape.every(isLength))
      throw new Mismatch(`lengths that are whole and positive, not ${type.shape.join('×')}`)
    return type
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error
    const given = operands.map(({ shape }) => `(${shape.join(', ')})`).join(' and ')
    throw new UserError(`${op} needs ${error.message}${given && `, but got ${given}`}`)
  }
}
