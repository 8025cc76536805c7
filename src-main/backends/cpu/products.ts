/** Products. The large ones go to onnxruntime. Thin ones wait on memory, so they join the kernels around them. */
import { sizeOf, type Node, type Shape } from '#shared/array/program'
import type { Builder } from './builder'
import { arranged, broadcast, isAlongRows, isDense, sliced, turned, type Value, type View } from './values'

/** With so few rows or columns, or so short an inner axis, a product is a few passes over its large array. */
const THIN = { side: 4, inner: 8 }

type Method = 'terms' | 'loops' | 'library'

function methodFor(shape: Shape, inner: number, b: Builder): Method {
  const [rows, columns] = shape.slice(-2)
  const isThin = Math.min(rows, columns) <= THIN.side
  if (b.isLarge(shape) && columns > THIN.side && inner <= (isThin ? 2 : 1) * THIN.inner) return 'terms'
  return isThin || sizeOf(shape) * inner < b.sizes.smallProduct ? 'loops' : 'library'
}

/** A sum of outer products, as a formula. */
function byTerms(left: View, right: View, shape: Shape, b: Builder): Value {
  const rows = isAlongRows(right) ? right : b.stored(right)
  let total: Value | undefined
  for (let at = 0; at < left.shape.at(-1)!; at++) {
    const factors = [
      sliced(left, left.shape.length - 1, at, at + 1),
      sliced(rows, rows.shape.length - 2, at, at + 1),
    ]
    const term = b.apply('multiply', factors, shape, left.type)
    total = total ? b.apply('add', [total, term], shape, left.type) : term
  }
  return total!
}

/** Goes once through the larger operand, in the order in which it lies. */
function byLoops(left: View, right: View, shape: Shape, b: Builder): View {
  const batch = shape.slice(0, -2)
  const [rows, inner, columns] = [shape.at(-2)!, left.shape.at(-1)!, shape.at(-1)!]
  if (rows > columns) return turned(byLoops(turned(right), turned(left), [...batch, columns, rows], b))
  const [down, across] = [batch.length, batch.length + 1]
  const over = (lengths: Shape, ...factors: [View, number[]][]): Value => {
    const whole = [...batch, ...lengths]
    const spread = factors.map(([x, axes]) =>
      arranged(broadcast(x, [...batch, ...x.shape.slice(-2)]), [...batch.keys(), ...axes], whole),
    )
    return b.apply('multiply', spread, whole, left.type)
  }
  if (columns > 1 && (isAlongRows(right) || !isAlongRows(turned(right)))) {
    const terms = over(
      [inner, rows, columns],
      [left, [across, down, -1]],
      [isAlongRows(right) ? right : b.stored(right), [down, -1, across]],
    )
    return b.fold('add', terms, (axis) => axis === down)
  }
  const dots = over(
    [columns, rows, inner],
    [isAlongRows(left) ? left : b.stored(left), [-1, down, across]],
    [right, [across, -1, down]],
  )
  return turned(b.fold('add', dots, (axis) => axis === across + 1))
}

/** onnxruntime reads a left factor's transpose a fifth slower. With this many columns, turning it first is quicker. */
const WIDE = 400

const mayTurn = (shape: Shape, factor: number): boolean =>
  shape.length === 2 && (factor === 1 || shape[1] < WIDE)

/** onnxruntime reads a dense array, or a dense matrix's transpose. */
function readable(x: View, canTurn: boolean, b: Builder): View {
  return canTurn && !isAlongRows(x) && isAlongRows(turned(x)) ? turned(b.stored(turned(x))) : b.stored(x)
}

function byLibrary(left: View, right: View, shape: Shape, b: Builder): View {
  const factors = [left, right].map((x, at) => readable(x, mayTurn(shape, at), b))
  const reads = factors.map((x) => (isDense(x) ? x : turned(x)))
  const layout = {
    shapes: [reads[0].shape, reads[1].shape, shape],
    isTurned: factors.map((x) => !isDense(x)),
  }
  return b.call(b.allocate(shape, left.type), {
    reads,
    isInPlace: true,
    run: ([x, y], place, { library }) => library.multiply([x, y, place], layout),
    work: 2 * sizeOf(shape) * left.shape.at(-1)!,
    isLarge: b.isLarge(shape) || reads.some((x) => b.isLarge(x.shape)),
  })
}

const METHODS = { terms: byTerms, loops: byLoops, library: byLibrary }

/** Of matrices, or stacks of them. */
function product(left: View, right: View, shape: Shape, b: Builder): Value {
  return METHODS[methodFor(shape, left.shape.at(-1)!, b)](left, right, shape, b)
}

function matmul({ inputs, shape }: Node, b: Builder): Value {
  const [left, right] = inputs.map((id) => b.nodes[id].shape)
  // A vector is a row on the left and a column on the right, and its axis is then dropped.
  const batch = shape.slice(0, Math.max(2, left.length, right.length) - 2)
  const full = [...batch, left.at(-2) ?? 1, right.length > 1 ? right.at(-1)! : 1]
  const isForLibrary = methodFor(full, left.at(-1)!, b) === 'library'
  const factor = (at: number, axes: number[]): View => {
    const id = inputs[at]
    const x = b.view(id)
    if (x.shape.length === 1)
      return arranged(
        x,
        axes,
        axes.map((axis) => x.shape[axis] ?? 1),
      )
    return isForLibrary ? (b.values[id] = readable(x, mayTurn(full, at), b)) : x
  }
  const result = product(factor(0, [-1, 0]), factor(1, [0, -1]), full, b)
  const kept = [
    ...batch.keys(),
    ...(left.length > 1 ? [batch.length] : []),
    ...(right.length > 1 ? [batch.length + 1] : []),
  ]
  return arranged(result, kept, shape)
}

export const PRODUCT_RULES = {
  matmul,
  gram: ({ inputs: [x], shape }: Node, b: Builder) => product(turned(b.dense(x)), b.dense(x), shape, b),
  sandwich: ({ inputs, shape }: Node, b: Builder) => {
    const [s, w] = inputs.map((id) => b.dense(id))
    return product(turned(w), b.stored(product(s, w, w.shape, b)), shape, b)
  },
}
