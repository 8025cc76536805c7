/** Each operation's adjoint: from the slope of a loss at its result, the slopes at its operands. */
import { formula } from '../formula'
import * as array from '../operations'
import { COMPARISON_OPS, sameRule, sizeOf, type NodeOf, type OpTable, type Shape } from '../program'
import { originOf, type Tensor } from '../trace'
import { FACTORISATION_RULES } from './factorisations'
import { counting, spreadTo, summedTo, zerosOf, type Rule, type Share, type Site } from './shares'

const none: Rule = () => []

/** A formula for each operand, of the operands `a` and `b`, the result `y` and its slope `g`. */
const elementwise =
  (...slopes: string[]): Rule =>
  (_, { operands: [a, b], y, g }) =>
    slopes.map((slope) => () => formula(slope, { a, b, y, g }))

/** At a tie the slope goes to the second operand, which is the bound of a clip. */
const bounded =
  (isPast: (x: Tensor, bound: Tensor) => Tensor): Rule =>
  (_, { operands: [, bound], y, g }) => [
    () => array.where(isPast(y, bound), g, 0),
    () => array.where(isPast(y, bound), 0, g),
  ]

/** A reduction's result with the folded axis put back, at length 1. */
const unfolded = (x: Tensor, axis: number | null): Tensor =>
  axis === null || axis === 0 ? x : array.expand(x, axis)

function turned(x: Tensor): Tensor {
  const last = x.shape.length - 1
  return array.transpose(x, [...x.shape.keys()].with(last - 1, last).with(last, last - 1))
}

const asRows = (x: Tensor): Tensor => array.reshape(x, [sizeOf(x.shape.slice(0, -1)), x.shape.at(-1)!])

function matmul(_: unknown, { operands: [a, b], g }: Site): Share[] {
  // A vector is a row on the left and a column on the right.
  const [isRow, isColumn] = [a, b].map(({ shape }) => shape.length === 1)
  if (isRow && isColumn) return [() => array.multiply(g, b), () => array.multiply(g, a)]
  const beforeLast = (x: Tensor): Tensor => array.expand(x, x.shape.length - 1)
  if (isColumn) return [() => array.multiply(array.column(g), b), () => array.matmul(flat(g), asRows(a))]
  if (isRow)
    return [
      () => (b.shape.length === 2 ? array.matmul(b, g) : array.matmul(beforeLast(g), turned(b))),
      () => array.multiply(array.column(a), beforeLast(g)),
    ]
  return [
    () => array.matmul(g, turned(b)),
    () => (b.shape.length === 2 ? array.matmul(turned(asRows(a)), asRows(g)) : array.matmul(turned(a), g)),
  ]
}

const flat = (x: Tensor): Tensor => array.reshape(x, [sizeOf(x.shape)])

function sandwich(_: unknown, { operands: [S, W], g }: Site): Share[] {
  if (!S.symmetric)
    return [
      () => formula('W @ g @ W.T', { W, g }),
      () => formula('S.T @ (W @ g) + S @ (W @ g.T)', { S, W, g }),
    ]
  // S moves only in symmetric ways, which spares a product.
  const half = formula('W @ (g + g.T)', { W, g })
  return [() => formula('half @ W.T / 2', { half, W }), () => array.matmul(S, half)]
}

/** `x` among zeros, from `start` along an axis of this shape. */
function placed(x: Tensor, { axis, start, step }: NodeOf<'slice'>['attributes'], shape: Shape): Share {
  if (step === 1) return () => ({ slope: x, axis, start })
  return () => {
    const gaps = zerosOf(x.shape.toSpliced(axis + 1, 0, step - 1), x.dtype)
    const spaced = array.concatenate([array.expand(x, axis + 1), gaps], axis + 1)
    const length = x.shape[axis] * step
    const run = array.reshape(spaced, shape.with(axis, length))
    return { slope: array.slice(run, axis, 0, Math.min(length, shape[axis] - start)), axis, start }
  }
}

/** The sort that these indices are a run of, if they are. */
function sortBehind(indices: Tensor): { order: Tensor; start: number } | undefined {
  const { node, operands } = originOf(indices)
  if (node.op === 'argsort') return { order: indices, start: 0 }
  const whole = node.op === 'slice' && node.attributes.step === 1 && sortBehind(operands[0])
  return whole ? { order: whole.order, start: whole.start + node.attributes.start } : undefined
}

function inverseOf(order: Tensor): Tensor {
  const [sorted] = originOf(order).operands
  return originOf(sorted).node.op === 'argsort' ? sorted : array.argsort(order)
}

function take({ attributes: { axis } }: NodeOf<'take'>, { operands: [x, indices], g }: Site): Share[] {
  const length = x.shape[axis]
  const sort = sortBehind(indices)
  const unsorted = ({ order, start }: NonNullable<typeof sort>): Tensor => {
    const margins = [start, length - start - g.shape[axis]].map((count) =>
      count > 0 ? [zerosOf(g.shape.with(axis, count), g.dtype)] : [],
    )
    return array.take(array.concatenate([...margins[0], g, ...margins[1]], axis), inverseOf(order), axis)
  }
  // Any other indices may repeat, and flopscope cannot add at an index, so a product gathers them.
  const gathered = (): Tensor => {
    const hits = formula('gap == 0 || gap == -length', {
      gap: formula('float32(indices)↓ - places', { indices, places: counting(length) }),
      length,
    })
    const last = g.shape.length - 1
    const swap = [...g.shape.keys()].with(axis, last).with(last, axis)
    return array.transpose(array.matmul(array.transpose(g, swap), hits), swap)
  }
  return [() => (sort?.order.shape[0] === length ? unsorted(sort) : gathered())]
}

/** Sorts, comparisons and draws are constants to a gradient. */
export const RULES: OpTable<[Site], Share[]> = {
  ...sameRule(['weights', 'input', 'scalar', 'constant', 'full', 'eye', 'normal'], none),
  ...sameRule([...COMPARISON_OPS, 'sign', 'argsort'], none),

  negative: elementwise('-g'),
  abs: elementwise('g * sign(a)'),
  square: elementwise('g * (2 * a)'),
  // Where these two are vertical, the slope counts as 0.
  sqrt: elementwise('y > 0 ? g / (2 * y) : 0'),
  arcsin: elementwise('abs(a) < 1 ? g / sqrt(1 - a^2) : 0'),
  exp: elementwise('g * y'),
  log: elementwise('g / a'),
  tanh: elementwise('g * (1 - y^2)'),
  arcsinh: elementwise('g / sqrt(1 + a^2)'),
  normCdf: elementwise('g * phi(a)'),
  normPdf: elementwise('-g * (a * y)'),
  add: elementwise('g', 'g'),
  subtract: elementwise('g', '-g'),
  multiply: elementwise('g * b', 'g * a'),
  divide: elementwise('g / b', '-(g / b) * y'),
  maximum: bounded(array.greater),
  minimum: bounded((x, bound) => array.greater(bound, x)),
  where: (_, { operands: [mask], g }) => [
    undefined,
    () => array.where(mask, g, 0),
    () => array.where(mask, 0, g),
  ],
  ...sameRule(['cast', 'asSymmetric'], elementwise('g')),

  sum: ({ attributes: { axis } }, { operands: [x], g }) => [() => spreadTo(unfolded(g, axis), x.shape)],
  mean: ({ attributes: { axis } }, { operands: [x], g }) => [
    () => spreadTo(unfolded(array.divide(g, sizeOf(x.shape) / sizeOf(g.shape)), axis), x.shape),
  ],
  // Equal maxima share the slope.
  max: ({ attributes: { axis } }, { operands: [x], y, g }) => [
    () => {
      const isMost = array.greaterEqual(x, unfolded(y, axis))
      return array.multiply(isMost, unfolded(array.divide(g, array.sum(isMost, axis ?? undefined)), axis))
    },
  ],

  matmul,
  outer: elementwise('g @ b', 'a @ g'),
  gram: elementwise('a @ (g + g.T)'),
  sandwich,

  transpose: ({ attributes: { axes } }, { g }) => [
    () =>
      array.transpose(
        g,
        axes.map((_, axis) => axes.indexOf(axis)),
      ),
  ],
  slice: ({ attributes }, { operands: [x], g }) => [placed(g, attributes, x.shape)],
  select: ({ attributes: { axis, index } }, { g }) => [
    () => ({ slope: array.expand(g, axis), axis, start: index }),
  ],
  expand: ({ attributes: { axis } }, { operands: [x], g }) => [
    () => (x.shape.length > 0 ? array.select(g, axis, 0) : summedTo(g, [])),
  ],
  diagonal: (_, { g }) => [() => array.diag(g)],
  reshape: (_, { operands: [x], g }) => [() => array.reshape(g, x.shape)],
  concatenate: ({ attributes: { axis } }, { operands, g }) => {
    let stop = 0
    return operands.map(({ shape }) => {
      const span = [stop, (stop += shape[axis])] as const
      return () => array.slice(g, axis, ...span)
    })
  },
  stack: (_, { operands, g }) =>
    operands.map(
      (_, at) => () => (g.shape.length > 1 ? array.select(g, 0, at) : array.slice(g, 0, at, at + 1)),
    ),
  take,
  diag: (_, { g }) => [() => array.diagonal(g)],
  withDiagonal: (_, { g }) => [() => array.withDiagonal(g, 0), () => array.diagonal(g)],

  ...FACTORISATION_RULES,
  // Its slope is handed to the factorisation as it is.
  part: none,
}
