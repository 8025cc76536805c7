/** Records array operations, and the routines and loops around them, while an estimator's source runs. */
import { UserError } from '../errors'
import { infer, type Operand } from './infer'
import { optimise } from './passes'
import type {
  ArrayType,
  Attributes,
  DType,
  FloatDType,
  Frame,
  Label,
  Node,
  NodeId,
  Op,
  Program,
  Shape,
} from './program'

/** Some fifteen times what the grader's time limit allows in calls. */
const MAX_OPERATIONS = 500_000

/** A handle on one traced array. It has a type but no values. */
export class Tensor implements Operand {
  readonly shape: Shape
  readonly dtype: DType
  readonly symmetric: boolean
  readonly parts?: readonly ArrayType[]

  constructor(
    readonly id: number,
    type: ArrayType,
  ) {
    this.shape = type.shape
    this.dtype = type.dtype
    this.symmetric = type.symmetric
    this.parts = type.parts
  }
}

interface Recording {
  nodes: Node[]
  frames: Frame[]
  labels: Label[]
  scalars: Record<FloatDType, Map<number, Tensor>>
  frame: number
  block: string
}

// Tracing is synchronous, so one recording at a time spares every formula a context argument.
let active: Recording | undefined

function recording(): Recording {
  if (!active) throw new Error('Array operations can be used only while a block is being traced')
  return active
}

export function emit<O extends Op>(op: O, operands: readonly Tensor[], attributes: Attributes[O]): Tensor {
  const { nodes, block, frame } = recording()
  if (nodes.length >= MAX_OPERATIONS) {
    throw new UserError(`the pipeline needs more than ${MAX_OPERATIONS.toLocaleString('en')} operations`)
  }
  const tensor = new Tensor(nodes.length, infer(op, operands, attributes))
  const { shape, dtype, symmetric, parts } = tensor
  const inputs = operands.map(({ id }) => id)
  nodes.push({ op, attributes, inputs, shape, dtype, symmetric, parts, block, frame, setup: false } as Node)
  return tensor
}

/** How an array was made. */
export function originOf({ id }: Tensor): { node: Node; operands: Tensor[] } {
  const { nodes } = recording()
  return { node: nodes[id], operands: nodes[id].inputs.map((input) => new Tensor(input, nodes[input])) }
}

export const tracedNodes = (): readonly Node[] => recording().nodes

/** Arrays traced from now on have at least this id. */
export const tracedCount = (): number => recording().nodes.length

export function scalar(value: number, dtype: FloatDType): Tensor {
  const known = recording().scalars[dtype]
  if (!known.has(value)) known.set(value, emit('scalar', [], { value, dtype }))
  return known.get(value)!
}

export function inFrame<Result>(frame: Omit<Frame, 'parent'>, body: () => Result): Result {
  const current = recording()
  const parent = current.frame
  current.frame = current.frames.push({ ...frame, parent }) - 1
  try {
    return body()
  } finally {
    current.frame = parent
  }
}

export function billedTo<Result>(block: string, body: () => Result): Result {
  const current = recording()
  const outer = current.block
  current.block = block
  try {
    return body()
  } finally {
    current.block = outer
  }
}

/** Gives the arrays in a record, however nested, their keys as names in the exported Python. */
export function named<Values extends object>(values: Values, prefix = ''): Values {
  const { labels, frame } = recording()
  for (const key in values) {
    const value = values[key]
    if (value instanceof Tensor) labels.push({ frame, node: value.id, name: prefix + key })
    else if (typeof value === 'object' && value) named(value, `${prefix}${key}_`)
  }
  return values
}

/** A named, documented function of arrays: the unit of reuse, and a function in the exported Python. */
export function routine<Inputs extends object, Outputs extends object>(
  name: string,
  doc: string,
  body: (inputs: Inputs) => Outputs,
): (inputs: Inputs) => Outputs {
  const nameResult = (result: Outputs): Outputs => (result instanceof Tensor ? result : named(result))
  return (inputs) => inFrame({ kind: 'routine', name, doc }, () => nameResult(body(named(inputs))))
}

/**
 * Traces `turn` for each index from `start` up to `stop`. Carry state in ordinary variables and branch
 * on the index freely: the turns that come out alike are exported as one `for`.
 */
export function loop(counter: string, start: number, stop: number, turn: (index: number) => void): void {
  inFrame({ kind: 'loop', name: counter }, () => {
    for (let index = start; index < stop; index++) {
      inFrame({ kind: 'turn', name: counter, index }, () => turn(index))
    }
  })
}

export function weightMatrices(width: number, depth: number): Tensor[] {
  return Array.from({ length: depth }, (_, layer) => emit('weights', [], { layer, width }))
}

/** An array that each run supplies under this name. */
export function input(name: string, shape: Shape, dtype: DType = 'float32'): Tensor {
  return emit('input', [], { name, shape, dtype })
}

export interface Traced {
  output: Tensor
  probes?: Record<string, Tensor>
  results?: Record<string, Tensor>
}

const idsOf = (tensors: Record<string, Tensor> = {}): Record<string, number> =>
  Object.fromEntries(Object.entries(tensors).map(([name, { id }]) => [name, id]))

/** Runs `body` on the weights of a network of this shape, and returns the optimised program. */
export function trace(
  { width, depth }: { width: number; depth: number },
  body: (weights: readonly Tensor[]) => Traced,
): Program {
  const frames: Frame[] = [{ kind: 'root', parent: -1, name: '' }]
  return traceOnto({ width, depth, nodes: [], frames }, () => body(weightMatrices(width, depth)))
}

/** Traces further work after a program's own, which stays as it is. `body` reaches its arrays by their ids. */
export function traceOnto(
  { width, depth, nodes: earlier, frames: known }: Pick<Program, 'width' | 'depth' | 'nodes' | 'frames'>,
  body: (tensorAt: (id: NodeId) => Tensor) => Traced,
): Program {
  const outer = active
  active = {
    nodes: earlier.map((node) => ({ ...node, inputs: [...node.inputs] })),
    frames: [...known],
    labels: [],
    scalars: { float32: new Map(), float64: new Map() },
    frame: 0,
    block: '',
  }
  try {
    const { output, probes, results } = body((id) => new Tensor(id, earlier[id]))
    const { nodes, frames, labels } = active
    const ids = { output: output.id, probes: idsOf(probes), results: idsOf(results) }
    return optimise({ width, depth, nodes, frames, labels, ...ids })
  } finally {
    active = outer
  }
}
