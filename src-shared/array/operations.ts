/**
 * The array language: numpy's words over traced arrays. Each function records the calls that it stands
 * for, with any cast made explicit. Longer expressions read better through `formula` and `equations`.
 */
import { UserError } from '../errors'
import { sameShape } from './infer'
import type { ArithmeticOp, DType, FloatDType, ReductionOp, Shape, UnaryOp } from './program'
import { Tensor, emit, originOf, routine, scalar, tracedNodes } from './trace'

export type Value = Tensor | number

/** The attributes of most operations. One object, since a program has tens of thousands. */
const NONE = Object.freeze({})

export function cast(x: Tensor, dtype: DType): Tensor {
  return x.dtype === dtype ? x : emit('cast', [x], { dtype })
}

const isWide = (x: Value): boolean => x instanceof Tensor && (x.dtype === 'float64' || x.dtype === 'int64')

/** The float type that numpy would compute in, except that a mask alone counts as float32. */
function commonFloat(values: readonly Value[]): FloatDType {
  return values.some(isWide) ? 'float64' : 'float32'
}

function floats(values: readonly Value[], dtype = commonFloat(values)): Tensor[] {
  const converted = values.slice()
  for (let at = 0; at < values.length; at++) {
    const x = values[at]
    // One cast for an array that is given twice, since that can earn a discount.
    const first = values.indexOf(x)
    converted[at] =
      0 <= first && first < at ? converted[first] : x instanceof Tensor ? cast(x, dtype) : scalar(x, dtype)
  }
  return converted as Tensor[]
}

function alike(xs: readonly Tensor[]): Tensor[] {
  if (xs.length === 0) throw new UserError('there are no arrays to join')
  return xs.every(({ dtype }) => dtype === xs[0].dtype) ? [...xs] : floats(xs)
}

/** flopscope would carry a tag onto a stack, where the price list here does not follow it. */
function untagged(x: Tensor): Tensor {
  return x.symmetric ? emit('cast', [x], { dtype: x.dtype }) : x
}

export const full = (shape: Shape, value: number, dtype: FloatDType = 'float32'): Tensor =>
  emit('full', [], { shape, value, dtype })
export const zeros = (shape: Shape, dtype?: FloatDType): Tensor => full(shape, 0, dtype)
export const ones = (shape: Shape, dtype?: FloatDType): Tensor => full(shape, 1, dtype)
export const eye = (size: number, dtype: FloatDType = 'float32'): Tensor => emit('eye', [], { size, dtype })
export const constant = (
  values: readonly number[],
  shape: Shape = [values.length],
  dtype: DType = 'float32',
): Tensor => emit('constant', [], { values, shape, dtype })
export const normal = (shape: Shape, dtype: FloatDType = 'float32'): Tensor =>
  emit('normal', [], { shape, dtype, earlier: [] })

const unary =
  (op: UnaryOp) =>
  (x: Tensor): Tensor =>
    emit(op, floats([x]), NONE)
export const negative = unary('negative')
export const abs = unary('abs')
export const sign = unary('sign')
export const square = unary('square')
export const sqrt = unary('sqrt')
export const exp = unary('exp')
export const log = unary('log')
export const arcsin = unary('arcsin')
export const tanh = unary('tanh')
export const arcsinh = unary('arcsinh')

/** flopscope answers in float64, which would double the price of all that follows, so these cast back. */
const distribution =
  (op: 'normCdf' | 'normPdf') =>
  (x: Tensor): Tensor =>
    cast(emit(op, floats([x]), NONE), commonFloat([x]))
export const normCdf = distribution('normCdf')
export const normPdf = distribution('normPdf')

const binary =
  (op: ArithmeticOp | 'greater' | 'greaterEqual', neutral?: { left?: number; right: number }) =>
  (a: Value, b: Value): Tensor => {
    if (a instanceof Tensor && b === neutral?.right) return floats([a])[0]
    if (b instanceof Tensor && a === neutral?.left) return floats([b])[0]
    if (typeof a === 'number' && typeof b === 'number') throw new UserError(`${op} needs an array`)
    return emit(op, floats([a, b]), NONE)
  }
export const add = binary('add', { left: 0, right: 0 })
export const subtract = binary('subtract', { right: 0 })
export const multiply = binary('multiply', { left: 1, right: 1 })
export const divide = binary('divide', { right: 1 })
export const maximum = binary('maximum')
export const minimum = binary('minimum')
export const greater = binary('greater')
export const greaterEqual = binary('greaterEqual')

export const logicalAnd = (a: Tensor, b: Tensor): Tensor =>
  emit('logicalAnd', [cast(a, 'bool'), cast(b, 'bool')], NONE)
export const relu = (x: Tensor): Tensor => maximum(x, 0)
export const clip = (x: Tensor, low: Value, high: Value): Tensor => minimum(maximum(x, low), high)
/** `fnp.isfinite` returns a plain array, whose later arithmetic would escape the meter. */
export const isFinite = (x: Tensor): Tensor => greater(Infinity, abs(x))

export function where(condition: Tensor, then: Value, otherwise: Value): Tensor {
  // Between two Python numbers numpy chooses float64.
  const bothNumbers = typeof then === 'number' && typeof otherwise === 'number'
  const chosen = emit(
    'where',
    [condition, ...floats([then, otherwise], bothNumbers ? 'float64' : undefined)],
    NONE,
  )
  return bothNumbers ? cast(chosen, 'float32') : chosen
}

/** By repeated squaring, because `power` costs 16 multiplications. */
export function power(x: Tensor, exponent: number): Tensor {
  if (!Number.isInteger(2 * exponent) || exponent === 0) {
    throw new UserError(`a power must be a multiple of 0.5 other than 0, not ${exponent}`)
  }
  if (exponent < 0) return divide(1, power(x, -exponent))
  if (!Number.isInteger(exponent)) return power(sqrt(x), 2 * exponent)
  if (exponent === 1) return x
  return exponent % 2 === 0 ? square(power(x, exponent / 2)) : multiply(power(x, exponent - 1), x)
}

const reduction =
  (op: ReductionOp) =>
  (x: Tensor, axis?: number): Tensor =>
    emit(op, floats([x]), { axis: x.shape.length > 1 ? (axis ?? null) : null })
export const sum = reduction('sum')
export const mean = reduction('mean')
export const max = reduction('max')

const SCALED = `flopscope raises if a symmetric product's mirror entries differ by 1e-6, as float32 rounding can make them.
So it is taken at a smaller scale.`

const symmetricSquare = routine('symmetricSquare', `S @ S.\n\n${SCALED}`, ({ S }: { S: Tensor }) => {
  const small = divide(S, 2 ** 10)
  return multiply(emit('matmul', [small, small], NONE), 2 ** 20)
})

/** How much the weights may enlarge a covariance before its rounding reaches flopscope's tolerance. */
const HEADROOM = 2 ** 14

const symmetricSandwich = routine(
  'symmetricSandwich',
  `W^T S W.\n\n${SCALED}`,
  ({ S, W, size }: { S: Tensor; W: Tensor; size: Value }) => {
    const unit = size instanceof Tensor ? multiply(size, HEADROOM) : size * HEADROOM
    return multiply(emit('sandwich', [divide(S, unit), W], NONE), unit)
  },
)

const roundsUnevenly = (x: Tensor): boolean => x.symmetric && x.dtype === 'float32'

export const matmul = (a: Tensor, b: Tensor): Tensor =>
  a.id === b.id && roundsUnevenly(a) ? symmetricSquare({ S: a }) : emit('matmul', floats([a, b]), NONE)
export const outer = (u: Tensor, v: Tensor): Tensor => emit('outer', floats([u, v]), NONE)
/** Xᵀ X at half the price of the product. */
export const gram = (x: Tensor): Tensor => emit('gram', floats([x]), NONE)
/**
 * Wᵀ S W, at three quarters of the price where S is tagged symmetric. Give `size`, about S's largest entry and
 * never 0, if that may be far from 1.
 */
export function sandwich(s: Tensor, w: Tensor, size: Value = 64): Tensor {
  const [S, W] = floats([s, w])
  return roundsUnevenly(S) ? symmetricSandwich({ S, W, size }) : emit('sandwich', [S, W], NONE)
}

export function transpose(x: Tensor, axes = x.shape.map((_, axis) => axis).reverse()): Tensor {
  const staysPut = x.symmetric || (axes.length === x.shape.length && axes.every((from, to) => from === to))
  return staysPut ? x : emit('transpose', [x], { axes })
}

/** A slice of a slice along the same axis is one call. */
export function slice(x: Tensor, axis: number, start: number, stop = x.shape[axis], step = 1): Tensor {
  const part = emit('slice', [x], { axis, start, stop, step })
  if (sameShape(part.shape, x.shape)) return x
  const node = tracedNodes()[x.id]
  if (node.op !== 'slice' || node.attributes.axis !== axis || node.attributes.step > 1) return part
  return slice(
    originOf(x).operands[0],
    axis,
    node.attributes.start + start,
    node.attributes.start + stop,
    step,
  )
}

/** One row of a stack is the array that went in, so that the work behind the other rows can be dropped. */
export function select(x: Tensor, axis: number, index: number): Tensor {
  const { node, operands } = originOf(x)
  const isOfStack = node.op === 'stack' && axis === 0 && x.shape.length > 1
  return (isOfStack && operands[index]) || emit('select', [x], { axis, index })
}
export const expand = (x: Tensor, axis: number): Tensor => emit('expand', [untagged(x)], { axis })
/** A vector as a column, so that it scales rows. */
export const column = (v: Tensor): Tensor => expand(v, v.shape.length)
export const diagonal = (x: Tensor): Tensor => emit('diagonal', [x], NONE)
export const diag = (v: Tensor): Tensor => emit('diag', floats([v]), NONE)
export const reshape = (x: Tensor, shape: Shape): Tensor =>
  sameShape(x.shape, shape) ? x : emit('reshape', [untagged(x)], { shape })
export const concatenate = (xs: readonly Tensor[], axis = 0): Tensor =>
  xs.length === 1 ? xs[0] : emit('concatenate', alike(xs), { axis })
export const stack = (xs: readonly Tensor[]): Tensor => emit('stack', alike(xs).map(untagged), NONE)
export const take = (x: Tensor, indices: Tensor, axis = 0): Tensor => emit('take', [x, indices], { axis })
/** The result is untagged. */
export const withDiagonal = (x: Tensor, values: Value): Tensor =>
  emit('withDiagonal', floats([x, values], commonFloat([x])), NONE)
/** The grader raises unless it is finite and symmetric to the last digits, which a product such as `sandwich` is not. */
export const asSymmetric = (x: Tensor): Tensor => (x.symmetric ? x : emit('asSymmetric', floats([x]), NONE))

export const argsort = (v: Tensor): Tensor => emit('argsort', v.dtype === 'bool' ? floats([v]) : [v], NONE)
export const cholesky = (x: Tensor): Tensor => emit('cholesky', floats([x]), NONE)
export const solve = (a: Tensor, b: Tensor): Tensor => emit('solve', floats([a, b]), NONE)

function factors(op: 'qr' | 'eigh', x: Tensor): [Tensor, Tensor] {
  const both = emit(op, floats([x]), NONE)
  return [emit('part', [both], { index: 0 }), emit('part', [both], { index: 1 })]
}

/** Reduced. The signs of Q's columns and R's rows differ between back ends, so nothing may depend on them. */
export function qr(x: Tensor): { Q: Tensor; R: Tensor } {
  const [Q, R] = factors('qr', x)
  return { Q, R }
}

/** The Q of a reduced QR with R's diagonal made positive, so that every back end gives the same one. */
export function orthonormalize(x: Tensor): Tensor {
  const [q, r] = factors('qr', x)
  return where(greaterEqual(diagonal(r), 0), q, negative(q))
}

/** Eigenvalues ascend. An eigenvector's sign differs between back ends, so nothing may depend on it. */
export function eigh(x: Tensor): { values: Tensor; vectors: Tensor } {
  const [values, vectors] = factors('eigh', x)
  return { values, vectors }
}
