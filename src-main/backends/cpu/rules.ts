/** Each operation in ONNX. A rule returns the name of the node's value. */
import { sameRule, sizeOf, type Node, type NodeId, type NodeOf, type OpTable } from '#shared/array/program'
import { HOST_OPS, hostOnly, isHostOp } from '../host/run'
import { PEAK_DENSITY, TAIL_POLYNOMIAL, TAIL_SCALE } from '#shared/maths/normal-distribution'
import type { Builder } from './builder'
import { gram, matmul, relu, sandwich } from './products'

export function needsHost({ op, dtype }: Node): boolean {
  return isHostOp(op) || (op === 'arcsin' && dtype === 'float64')
}

const operands = ({ inputs }: Node, b: Builder): string[] => inputs.map((id) => b.valueOf(id))
const operator =
  (name: string) =>
  (node: Node, b: Builder): string =>
    b.add(name, operands(node, b))

/** What a node takes the ReLU of, if that is what it does. */
export function reluOperand({ op, inputs }: Node, nodes: readonly Node[]): NodeId | undefined {
  const floor = nodes[inputs[1]]
  return op === 'maximum' && floor.op === 'scalar' && floor.attributes.value === 0 ? inputs[0] : undefined
}

function reduce(name: string, x: string, axis: number | null, b: Builder): string {
  return b.add(name, axis === null ? [x] : [x, b.integers([axis])], { keepdims: 0 })
}

function sum({ inputs: [id], attributes: { axis } }: NodeOf<'sum' | 'mean'>, b: Builder): string {
  const { shape, dtype } = b.nodes[id]
  const x = b.valueOf(id)
  if (axis === 0 && shape.length === 2) return b.add('MatMul', [b.filled(1, dtype, [shape[0]]), x])
  // Row by row first, since one long float32 sum loses digits.
  const isLong = axis === null && shape.length > 1
  return reduce('ReduceSum', isLong ? reduce('ReduceSum', x, shape.length - 1, b) : x, axis, b)
}

/** onnxruntime's maximum passes over a NaN, so a sum of zeros carries it. */
function max(node: NodeOf<'max'>, b: Builder): string {
  const [x] = operands(node, b)
  const zeros = b.add('Min', [b.add('Abs', [x]), b.filled(0, node.dtype)])
  const { axis } = node.attributes
  return b.add('Add', [reduce('ReduceMax', x, axis, b), reduce('ReduceSum', zeros, axis, b)])
}

const wide = (value: number, b: Builder): string => b.filled(value, 'float64')
const widened = ({ inputs: [id] }: Node, b: Builder): string =>
  b.cast(b.valueOf(id), b.nodes[id].dtype, 'float64')
const bell = (x: string, b: Builder): string =>
  b.add('Exp', [b.add('Mul', [b.add('Mul', [x, x]), wide(-0.5, b)])])

/** onnxruntime has no float64 erf, and going to the host for it would break every layer's stretch in two. */
function normCdf(node: Node, b: Builder): string {
  const x = widened(node, b)
  const t = b.add('Div', [wide(TAIL_SCALE, b), b.add('Add', [b.add('Abs', [x]), wide(TAIL_SCALE, b)])])
  const u = b.add('Sub', [b.add('Add', [t, t]), wide(1, b)])
  const polynomial = TAIL_POLYNOMIAL.map((coefficient) => wide(coefficient, b)).reduce((total, coefficient) =>
    b.add('Add', [b.add('Mul', [total, u]), coefficient]),
  )
  const tail = b.add('Mul', [b.add('Mul', [polynomial, t]), bell(x, b)])
  return b.add('Where', [b.add('Greater', [x, wide(0, b)]), b.add('Sub', [wide(1, b), tail]), tail])
}

function diagonalPlaces(size: number, b: Builder): string {
  return b.add(
    'Range',
    [0, size * size, size + 1].map((value) => b.integers([value], [])),
  )
}

function setDiagonal(flat: string, values: string, size: number, b: Builder): string {
  const spread = b.add('Expand', [values, b.integers([size])])
  return b.reshape(b.add('ScatterElements', [flat, diagonalPlaces(size, b), spread]), [size, size])
}

export const ONNX_RULES: OpTable<[Builder], string> = {
  ...hostOnly(HOST_OPS),

  negative: operator('Neg'),
  abs: operator('Abs'),
  sign: operator('Sign'),
  square: ({ inputs: [id] }, b) => b.add('Mul', [b.valueOf(id), b.valueOf(id)]),
  sqrt: operator('Sqrt'),
  exp: operator('Exp'),
  log: operator('Log'),
  arcsin: operator('Asin'),
  normCdf,
  normPdf: (node, b) => b.add('Mul', [bell(widened(node, b), b), wide(PEAK_DENSITY, b)]),
  add: operator('Add'),
  subtract: operator('Sub'),
  multiply: operator('Mul'),
  divide: operator('Div'),
  maximum: (node, b) => {
    const rectified = reluOperand(node, b.nodes)
    return rectified === undefined ? b.add('Max', operands(node, b)) : relu(rectified, b)
  },
  minimum: operator('Min'),
  greater: operator('Greater'),
  greaterEqual: operator('GreaterOrEqual'),
  logicalAnd: operator('And'),
  where: operator('Where'),
  cast: ({ inputs: [id], dtype }, b) =>
    b.nodes[id].dtype === dtype
      ? b.add('Identity', [b.valueOf(id)])
      : b.cast(b.valueOf(id), b.nodes[id].dtype, dtype),

  sum,
  mean: (node, b) => {
    const count = sizeOf(b.nodes[node.inputs[0]].shape) / sizeOf(node.shape)
    return b.add('Div', [sum(node, b), b.filled(count, node.dtype)])
  },
  max,

  matmul,
  gram,
  sandwich,
  outer: (node, b) => {
    const [u, v] = operands(node, b)
    return b.add('Mul', [b.reshape(u, [node.shape[0], 1]), v])
  },

  transpose: (node, b) => b.add('Transpose', operands(node, b), { perm: node.attributes.axes }),
  slice: (node, b) => {
    const { start, stop, axis, step } = node.attributes
    return b.add('Slice', [...operands(node, b), ...[start, stop, axis, step].map((x) => b.integers([x]))])
  },
  select: (node, b) => {
    const { axis, index } = node.attributes
    return b.add('Gather', [...operands(node, b), b.integers([index], [])], { axis })
  },
  diagonal: ({ inputs: [id], shape: [size] }, b) =>
    b.add('Gather', [b.reshape(b.valueOf(id), [size * size]), diagonalPlaces(size, b)]),
  ...sameRule(['expand', 'reshape'], ({ inputs: [id], shape }: Node, b: Builder) =>
    b.reshape(b.valueOf(id), shape),
  ),
  asSymmetric: operator('Identity'),
  concatenate: (node, b) => b.add('Concat', operands(node, b), { axis: node.attributes.axis }),
  stack: (node, b) => {
    const layers = operands(node, b).map((x) => b.reshape(x, node.shape.with(0, 1)))
    return b.add('Concat', layers, { axis: 0 })
  },
  take: (node, b) => b.add('Gather', operands(node, b), { axis: node.attributes.axis }),
  diag: ({ inputs: [id], shape: [size], dtype }, b) =>
    setDiagonal(b.add('Expand', [b.filled(0, dtype), b.integers([size * size])]), b.valueOf(id), size, b),
  withDiagonal: ({ inputs: [x, values], shape: [size] }, b) =>
    setDiagonal(b.reshape(b.valueOf(x), [size * size]), b.valueOf(values), size, b),
}
