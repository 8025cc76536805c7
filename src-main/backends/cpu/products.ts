/** Products in ONNX. A matrix's transpose is never written out where a product can read it in place. */
import type { Node, NodeId } from '#shared/array/program'
import type { Builder } from './builder'

interface Factor {
  name: string
  isTransposed: boolean
}

function factor(id: NodeId, builder: Builder): Factor {
  const { op, inputs } = builder.nodes[id]
  const isTransposed = op === 'transpose' && builder.isInside(id)
  return { name: builder.valueOf(isTransposed ? inputs[0] : id), isTransposed }
}

const turned = ({ name, isTransposed }: Factor): Factor => ({ name, isTransposed: !isTransposed })

function gemm(left: Factor, right: Factor, builder: Builder, withRelu = false): string {
  const flags = { transA: Number(left.isTransposed), transB: Number(right.isTransposed) }
  if (!withRelu) return builder.add('Gemm', [left.name, right.name], flags)
  return builder.add('com.microsoft:FusedGemm', [left.name, right.name], { ...flags, activation: 'Relu' })
}

const isOfMatrices = ({ inputs }: Node, { nodes }: Builder): boolean =>
  inputs.every((id) => nodes[id].shape.length === 2)

export function matmul(node: Node, builder: Builder): string {
  const [left, right] = node.inputs
  if (isOfMatrices(node, builder)) return gemm(factor(left, builder), factor(right, builder), builder)
  const [leftShape, rightShape] = node.inputs.map((id) => builder.nodes[id].shape)
  const isPlainRow = leftShape.length === 1 && builder.nodes[right].op !== 'transpose'
  if (leftShape.length + rightShape.length === 3 && !isPlainRow) {
    // As a row times a matrix, which onnxruntime does many times faster than a matrix times a column.
    const [vector, matrix] =
      leftShape.length === 1 ? [left, factor(right, builder)] : [right, turned(factor(left, builder))]
    const row = { name: builder.reshape(builder.valueOf(vector), [1, rightShape[0]]), isTransposed: false }
    return builder.reshape(gemm(row, matrix, builder), node.shape)
  }
  return builder.add('MatMul', [builder.valueOf(left), builder.valueOf(right)])
}

export function gram({ inputs }: Node, builder: Builder): string {
  const x = factor(inputs[0], builder)
  return gemm(turned(x), x, builder)
}

export function sandwich({ inputs }: Node, builder: Builder): string {
  const [s, w] = inputs.map((id) => factor(id, builder))
  return gemm(turned(w), { name: gemm(s, w, builder), isTransposed: false }, builder)
}

/** Whether a ReLU of this node can be one operator with it. */
export function fusesWithRelu(id: NodeId, builder: Builder): boolean {
  const node = builder.nodes[id]
  return (
    node.op === 'matmul' && node.dtype === 'float32' && isOfMatrices(node, builder) && builder.isPrivate(id)
  )
}

export function relu(id: NodeId, builder: Builder): string {
  if (!fusesWithRelu(id, builder)) return builder.add('Relu', [builder.valueOf(id)])
  const [left, right] = builder.nodes[id].inputs.map((input) => factor(input, builder))
  return gemm(left, right, builder, true)
}
