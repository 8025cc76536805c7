/**
 * Turns a schedule into tasks. A view costs nothing, and a large elementwise result stays a formula for as
 * long as that computes nothing twice, so that its reader's kernel makes it along the way.
 */
import { sizeOf, type FloatDType, type Node, type NodeId, type Shape } from '#shared/array/program'
import { COSTS, type FormulaOp } from './formulas'
import type { Fold } from './kernels'
import { TURNED_SIDE, nestOf, transpositionOf, type Call, type Task } from './tasks'
import {
  arranged,
  broadcast,
  isAlongRows,
  isDense,
  isView,
  sliced,
  denseView,
  type Buffer,
  type Formula,
  type Value,
  type View,
} from './values'

/** Beyond these, a kernel runs out of registers, and is seldom used again. */
const MOST = { leaves: 12, cost: 24 }
/** A longer run of float32 additions would lose digits. */
const LONGEST_SUM = 4096

export interface Sizes {
  /** From this many elements on, an array is worth kernels of its own. */
  large: number
  /** Under this many multiplications, the call into onnxruntime costs more than the product. */
  smallProduct: number
}

export class Builder {
  readonly tasks: Task[] = []
  readonly buffers: Buffer[] = []
  /** By node. A reader that needs a value in memory leaves it there for the later ones. */
  readonly values: Value[] = []
  private readonly constants = new Map<string, View>()

  constructor(
    readonly nodes: readonly Node[],
    readonly sizes: Sizes,
  ) {}

  isLarge(shape: Shape): boolean {
    return sizeOf(shape) >= this.sizes.large
  }

  allocate(shape: Shape, type: FloatDType, constant?: number): View {
    const buffer = { id: this.buffers.length, length: sizeOf(shape), type, constant }
    this.buffers.push(buffer)
    return denseView(buffer, shape)
  }

  constant(value: number, type: FloatDType): View {
    const key = `${type} ${value} ${1 / value}`
    if (!this.constants.has(key)) this.constants.set(key, this.allocate([], type, value))
    return this.constants.get(key)!
  }

  /** A node's value in memory, laid out in any way. */
  view(id: NodeId): View {
    const value = this.values[id]
    return isView(value) ? value : this.dense(id)
  }

  /** A node's value in memory, row-major. */
  dense(id: NodeId): View {
    return (this.values[id] = this.stored(this.values[id]))
  }

  /** A node's value, ready for a kernel to read quickly. */
  operand(id: NodeId): Value {
    const value = this.values[id]
    return isView(value) && !isAlongRows(value) ? this.dense(id) : value
  }

  stored(value: Value): View {
    if (isView(value) && isDense(value)) return value
    const target = this.allocate(value.shape, value.type)
    this.write(target, value)
    return target
  }

  write(target: View, given: Value, staysLast = false): void {
    const value = broadcast(given, target.shape)
    // The diagonal of a large matrix is written in step with its rows.
    const isLarge = this.isLarge(target.shape) || target.buffer.length >= this.sizes.large
    if (isLarge && isView(value) && value.type === 'float32' && value.shape.length > 1 && !isAlongRows(value))
      if (value.strides.at(-2) === 1 && value.shape.slice(-2).every((length) => length >= TURNED_SIDE))
        return this.transpose(target, value)
    const nest = nestOf(target, value, isLarge)
    nest.staysLast = staysLast
    this.tasks.push(nest)
  }

  apply(op: FormulaOp, given: readonly Value[], shape: Shape, type: FloatDType): Formula {
    const lanes = given.some((operand) => operand.type === 'float64') ? 'float64' : type
    const formula = { op, operands: [] as Value[], shape, type, lanes, cost: COSTS[op] ?? 1, leaves: 0 }
    for (const [at, operand] of given.entries()) {
      const joins =
        !isView(operand) &&
        operand.lanes === lanes &&
        operand.type === lanes &&
        formula.cost + operand.cost <= MOST.cost &&
        formula.leaves + operand.leaves + (given.length - 1 - at) <= MOST.leaves
      formula.cost += joins ? operand.cost : 0
      formula.leaves += joins ? operand.leaves : 1
      formula.operands.push(broadcast(joins || isView(operand) ? operand : this.stored(operand), shape))
    }
    return formula
  }

  /** Folds a value along some of its axes, which are dropped. */
  fold(fold: Fold, value: Value, isFolded: (axis: number) => boolean): View {
    const { shape, type } = value
    const folded = shape.filter((_, axis) => isFolded(axis))
    const kept = shape.filter((_, axis) => !isFolded(axis))
    if (fold === 'add' && type === 'float32' && folded.some((length) => length > LONGEST_SUM)) {
      const total = this.fold(fold, this.apply('toFloat', [value], shape, 'float64'), isFolded)
      return this.stored(this.apply('toFloat', [total], kept, type))
    }
    const result = this.allocate(kept, type)
    let next = 0
    const target = arranged(
      result,
      shape.map((_, axis) => (isFolded(axis) ? -1 : next++)),
      shape,
    )
    const rounded = isView(value) || value.lanes === type ? value : this.stored(value)
    this.tasks.push(nestOf(target, rounded, this.isLarge(shape), fold))
    return result
  }

  call(result: View, call: Omit<Call, 'result'>): View {
    this.tasks.push({ ...call, result: result.buffer })
    return result
  }

  /** In whole squares, and then the strips beside them one element at a time. */
  private transpose(target: View, source: View): void {
    const down = target.shape.length - 2
    const [rows, columns] = target.shape.slice(down)
    const [top, left] = [rows, columns].map((length) => length - (length % TURNED_SIDE))
    const part = (view: View, [from, to, start, stop]: number[]): View =>
      sliced(sliced(view, down, from, to), down + 1, start, stop)
    this.tasks.push(transpositionOf(part(target, [0, top, 0, left]), part(source, [0, top, 0, left])))
    for (const strip of [
      [0, top, left, columns],
      [top, rows, 0, columns],
    ])
      if (strip[0] < strip[1] && strip[2] < strip[3])
        this.tasks.push(nestOf(part(target, strip), part(source, strip), false))
  }
}
