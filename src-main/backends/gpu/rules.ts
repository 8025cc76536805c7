/** Each operation on the GPU, which has float32 alone. A rule returns a new reference to its result. */
import {
  REDUCTION_OPS,
  sameRule,
  type Node,
  type NodeId,
  type NodeOf,
  type OpTable,
  type ReductionOp,
  type Shape,
} from '#shared/array/program'
import { HOST_OPS, hostOnly } from '../host/run'
import {
  STRIDED_OPS,
  around,
  broadcastView,
  isStrided,
  productLayout,
  stridesOf,
  viewOf,
  type StridedNode,
} from '../layout'
import { FORMULAS, elementwise, type Expression, type FormulaOp, type Read } from './elementwise'
import { join, reduce, setDiagonal, take } from './kernels'
import type { Buffer, Machine } from './machine'
import { product } from './product'

export interface Scope {
  machine: Machine
  nodes: readonly Node[]
  /** The nodes that are never stored, being computed within the kernel of their one reader. */
  fused: ReadonlySet<NodeId>
  bufferOf(id: NodeId): Buffer
}

function viewed(node: StridedNode, scope: Scope): Read {
  const { buffer, view } = readOf(node.inputs[0], scope)
  return { buffer, view: viewOf(node, scope.nodes[node.inputs[0]].shape, view) }
}

/** Of a stored array, or of a view that is fused. */
function readOf(id: NodeId, scope: Scope): Read {
  const node = scope.nodes[id]
  if (scope.fused.has(id) && isStrided(node)) return viewed(node, scope)
  return { buffer: scope.bufferOf(id), view: { offset: 0, strides: stridesOf(node.shape) } }
}

function expressionOf(node: Node, shape: Shape, scope: Scope): Expression {
  const operands = node.inputs.map((id, at): Expression => {
    const operand = scope.nodes[id]
    if (operand.op === 'scalar') return operand.attributes.value
    if (scope.fused.has(id) && !isStrided(operand)) return expressionOf(operand, shape, scope)
    const { buffer, view } = readOf(id, scope)
    if (node.op === 'outer' && at === 0)
      return {
        buffer,
        view: broadcastView([...operand.shape, 1], shape, { ...view, strides: [...view.strides, 0] }),
      }
    return { buffer, view: broadcastView(operand.shape, shape, view) }
  })
  return { node, operands }
}

/** Xᵀ Y, for an X of this shape and a Y like it. */
function crossProduct(machine: Machine, x: Buffer, y: Buffer, [inner, size]: Shape): Buffer {
  return product(machine, x, y, { rows: size, inner, columns: size, pairs: [[0, 0]] }, true)
}

/** These share their operand's buffer, and start no kernel. */
export const SHARING_OPS = ['expand', 'reshape', 'asSymmetric'] as const

export const GPU_RULES: OpTable<[Scope], Buffer | Promise<Buffer>> = {
  ...hostOnly(HOST_OPS),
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

  ...sameRule(STRIDED_OPS, (node: StridedNode, scope: Scope) =>
    elementwise(scope.machine, node.shape, viewed(node, scope)),
  ),
  ...sameRule(SHARING_OPS, ({ inputs: [x] }: Node, { bufferOf }: Scope) => bufferOf(x).clone()),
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
