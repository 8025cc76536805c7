/** Each operation on the GPU, which has float32 alone. A rule returns a new reference to its result. */
import {
  REDUCTION_OPS,
  sameRule,
  sizeOf,
  type Node,
  type NodeId,
  type NodeOf,
  type OpTable,
  type ReductionOp,
  type Shape,
} from '#shared/array/program'
import { HOST_OPS, hostOnly, isHostOp } from '../host/run'
import { STRIDED_OPS, around, broadcastView, productLayout, viewOf, type StridedNode } from '../layout'
import { FORMULAS, elementwise, type Expression, type FormulaOp } from './elementwise'
import { join, reduce, setDiagonal, take } from './kernels'
import { MAX_ELEMENTS, type Buffer, type Machine } from './machine'
import { product } from './product'

export interface Scope {
  machine: Machine
  nodes: readonly Node[]
  /** The nodes that are never stored, being computed within the kernel of their one reader. */
  fused: ReadonlySet<NodeId>
  bufferOf(id: NodeId): Buffer
}

export function needsHost(nodes: readonly Node[], id: NodeId): boolean {
  const node = nodes[id]
  const operands = node.inputs.map((input) => nodes[input])
  const numbers = [node, ...(node.op === 'take' ? [] : operands)]
  return (
    isHostOp(node.op) ||
    numbers.some(({ dtype }) => dtype === 'float64' || dtype === 'int64') ||
    [node, ...operands].some(({ shape }) => sizeOf(shape) > MAX_ELEMENTS)
  )
}

function expressionOf(node: Node, shape: Shape, scope: Scope): Expression {
  const operands = node.inputs.map((id, at): Expression => {
    const operand = scope.nodes[id]
    if (operand.op === 'scalar') return operand.attributes.value
    if (scope.fused.has(id)) return expressionOf(operand, shape, scope)
    const isColumn = node.op === 'outer' && at === 0
    return {
      buffer: scope.bufferOf(id),
      view: broadcastView(isColumn ? [...operand.shape, 1] : operand.shape, shape),
    }
  })
  return { node, operands }
}

/** Xᵀ Y, for an X of this shape and a Y like it. */
function crossProduct(machine: Machine, x: Buffer, y: Buffer, [inner, size]: Shape): Buffer {
  return product(machine, x, y, { rows: size, inner, columns: size, pairs: [[0, 0]] }, true)
}

export const GPU_RULES: OpTable<[Scope], Buffer | Promise<Buffer>> = {
  ...hostOnly([...HOST_OPS, 'normCdf', 'normPdf']),
  ...sameRule(Object.keys(FORMULAS) as FormulaOp[], (node: Node, scope: Scope) =>
    elementwise(scope.machine, node.shape, expressionOf(node, node.shape, scope)),
  ),
  ...sameRule(
    REDUCTION_OPS,
    ({ op, inputs: [x], attributes }: NodeOf<ReductionOp>, { machine, nodes, bufferOf }: Scope) =>
      reduce(machine, op, bufferOf(x), around(nodes[x].shape, attributes.axis)),
  ),

  matmul: ({ inputs: [a, b], shape }, { machine, nodes, bufferOf }) =>
    product(machine, bufferOf(a), bufferOf(b), productLayout(nodes[a].shape, nodes[b].shape, shape)),
  gram: ({ inputs: [x] }, { machine, nodes, bufferOf }) =>
    crossProduct(machine, bufferOf(x), bufferOf(x), nodes[x].shape),
  sandwich: ({ inputs: [s, w] }, { machine, nodes, bufferOf }) => {
    const { shape } = nodes[w]
    const half = product(machine, bufferOf(s), bufferOf(w), productLayout(nodes[s].shape, shape, shape))
    const whole = crossProduct(machine, bufferOf(w), half, shape)
    half.delete()
    return whole
  },

  ...sameRule(STRIDED_OPS, (node: StridedNode, { machine, nodes, bufferOf }: Scope) => {
    const [x] = node.inputs
    return elementwise(machine, node.shape, { buffer: bufferOf(x), view: viewOf(node, nodes[x].shape) })
  }),
  ...sameRule(['expand', 'reshape', 'asSymmetric'], ({ inputs: [x] }: Node, { bufferOf }: Scope) =>
    bufferOf(x).clone(),
  ),
  concatenate: ({ inputs, shape, attributes }, { machine, bufferOf }) =>
    join(machine, inputs.map(bufferOf), around(shape, attributes.axis)[0]),
  stack: ({ inputs }, { machine, bufferOf }) => join(machine, inputs.map(bufferOf), 1),
  take: ({ inputs: [x, indices], shape, attributes: { axis } }, { machine, nodes, bufferOf }) =>
    take(machine, bufferOf(x), bufferOf(indices), shape[axis], around(nodes[x].shape, axis)),
  diag: ({ inputs: [values], shape }, { machine, bufferOf }) =>
    setDiagonal(machine, shape[0], bufferOf(values)),
  withDiagonal: ({ inputs: [x, values], shape }, { machine, bufferOf }) =>
    setDiagonal(machine, shape[0], bufferOf(values), bufferOf(x)),
}
