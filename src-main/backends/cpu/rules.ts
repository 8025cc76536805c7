/** Each operation as a view, a formula or tasks. */
import {
  ARITHMETIC_OPS,
  COMPARISON_OPS,
  ELEMENTWISE_OPS,
  UNARY_OPS,
  VIEW_OPS,
  dispatch,
  sameRule,
  sizeOf,
  type Node,
  type NodeId,
  type NodeOf,
  type OpTable,
  type ReductionOp,
} from '#shared/array/program'
import { BAD_INDEX, failureAt } from '../backend'
import { HOST_OPS, runOnHost, stored } from '../host/run'
import { STRIDED_OPS, around, indicesFit, partOffset, take, viewOf, type StridedNode } from '../layout'
import { givenTo, workOf, type Schedule } from '../plan/schedule'
import { Builder, type Sizes } from './builder'
import type { FormulaOp } from './formulas'
import { PRODUCT_RULES } from './products'
import {
  arranged,
  heldAs,
  isAlongRows,
  isView,
  leavesOf,
  relaid,
  sliced,
  denseView,
  broadcast,
  type Value,
  type View,
} from './values'

function formula(op: FormulaOp, { inputs, shape, dtype }: Node, b: Builder): Value {
  return b.apply(
    op,
    inputs.map((input) => b.operand(input)),
    shape,
    heldAs(dtype),
  )
}

const bounded =
  (op: FormulaOp) =>
  (node: NodeOf<'maximum' | 'minimum'>, b: Builder): Value =>
    formula(b.nodes[node.inputs[1]].op === 'scalar' ? op : node.op, node as Node, b)

function reduction({ op, inputs: [x], attributes: { axis } }: NodeOf<ReductionOp>, b: Builder): View {
  return b.fold(op === 'max' ? 'maximum' : 'add', b.operand(x), (each) => axis === null || each === axis)
}

/** A view of a formula is the formula of its leaves' views, unless those would then be read across their rows. */
function strided(node: StridedNode, b: Builder): Value {
  const [x] = node.inputs
  const of = (value: Value): Value => relaid(value, node.shape, (leaf) => viewOf(node, leaf.shape, leaf))
  const result = of(b.values[x])
  const isSlow = (leaf: View): boolean => !isAlongRows(leaf) && b.isLarge(leaf.shape)
  return isView(result) || !leavesOf(result).some(isSlow) ? result : of(b.dense(x))
}

function reshaped({ inputs: [x], shape }: Node, b: Builder): Value {
  const { buffer, offset } = b.dense(x)
  return denseView(buffer, shape, offset)
}

function joined({ inputs, shape, dtype }: Node, axis: number, b: Builder): View {
  const result = b.allocate(shape, heldAs(dtype))
  let start = 0
  // Pieces side by side are written in one sweep, which their reader may then join.
  for (const piece of inputs.map((input) => (axis > 0 ? b.operand(input) : b.values[input]))) {
    const length = piece.shape.length < shape.length ? 1 : piece.shape[axis]
    b.write(sliced(result, axis, start, (start += length)), piece, axis > 0)
  }
  return result
}

function withDiagonal({ shape, dtype }: Node, rest: Value, diagonal: NodeId, b: Builder): View {
  const [result, values] = [b.allocate(shape, heldAs(dtype)), b.view(diagonal)]
  b.write(result, rest)
  b.write({ ...result, shape: [shape[0]], strides: [shape[0] + 1] }, values)
  return result
}

function onHost(node: Node, b: Builder, id: NodeId): View {
  const { inputs, shape, dtype, parts } = node
  const length = (parts ?? [node]).reduce((total, part) => total + sizeOf(part.shape), 0)
  const reads = inputs.map((input) => b.dense(input))
  return b.call(b.allocate(parts ? [length] : shape, heldAs(dtype)), {
    reads,
    run: async (data, _, run) => stored(await runOnHost(b.nodes, id, data, run), dtype),
    work: workOf(b.nodes, id),
    isLarge: b.isLarge(shape),
  })
}

const RULES: OpTable<[Builder, NodeId], Value> = {
  ...sameRule(HOST_OPS, onHost),
  ...sameRule(
    [...UNARY_OPS, ...ARITHMETIC_OPS, ...COMPARISON_OPS, 'normCdf', 'normPdf', 'where'],
    (node: Node, b: Builder) => formula(node.op as FormulaOp, node, b),
  ),
  ...PRODUCT_RULES,
  scalar: ({ attributes, dtype }, b) => b.constant(attributes.value, heldAs(dtype)),
  full: ({ attributes, dtype, shape }, b) => broadcast(b.constant(attributes.value, heldAs(dtype)), shape),
  normal: ({ attributes, shape }, b, id) =>
    b.call(b.allocate(shape, attributes.dtype), {
      reads: [],
      isInPlace: true,
      run: (_, place, { draws }) => void draws.normal(attributes, place),
      work: workOf(b.nodes, id),
      // Out of its turn, it would have to skip the draws before it.
      isLarge: true,
    }),
  maximum: bounded('atLeast'),
  minimum: bounded('atMost'),
  cast: (node, b) => {
    const [from, to] = [b.nodes[node.inputs[0]].dtype, node.dtype]
    if (from !== to && (to === 'bool' || to === 'int64'))
      return formula(to === 'bool' ? 'toMask' : 'toIndex', node, b)
    return heldAs(from) === heldAs(to) ? b.values[node.inputs[0]] : formula('toFloat', node, b)
  },

  sum: reduction,
  max: reduction,
  mean: (node, b) => {
    const total = reduction(node, b)
    const count = b.constant(sizeOf(b.nodes[node.inputs[0]].shape) / sizeOf(node.shape), total.type)
    return b.apply('divide', [total, count], node.shape, total.type)
  },
  outer: ({ inputs: [u, v], shape, dtype }, b) =>
    b.apply('multiply', [arranged(b.view(u), [0, -1], shape), b.dense(v)], shape, heldAs(dtype)),

  ...sameRule(STRIDED_OPS, strided),
  expand: ({ inputs: [x], shape, attributes: { axis } }, b) =>
    relaid(b.values[x], shape, ({ offset, strides }) => ({ offset, strides: strides.toSpliced(axis, 0, 0) })),
  reshape: reshaped,
  asSymmetric: ({ inputs: [x] }, b) => b.values[x],
  part: ({ inputs: [x], shape, attributes }, b) =>
    denseView(b.view(x).buffer, shape, partOffset(b.nodes[x], attributes.index)),
  concatenate: (node, b) => joined(node, node.attributes.axis, b),
  stack: (node, b) => joined(node, 0, b),
  diag: (node, b) => withDiagonal(node, b.constant(0, heldAs(node.dtype)), node.inputs[0], b),
  withDiagonal: (node, b) => withDiagonal(node, b.values[node.inputs[0]], node.inputs[1], b),
  take: (node, b, id) => {
    const reads = node.inputs.map((input) => b.dense(input))
    const lengths = around(reads[0].shape, node.attributes.axis)
    return b.call(b.allocate(node.shape, heldAs(node.dtype)), {
      reads,
      isInPlace: true,
      run([x, indices], place) {
        if (!indicesFit(indices, lengths[1])) throw failureAt(node, BAD_INDEX)
        take(x, indices, lengths, place)
      },
      work: workOf(b.nodes, id),
      isLarge: b.isLarge(node.shape),
    })
  },
}

/** For each node, how many of its elements are read in all, through any views. */
function demandsOf({ nodes, order, wanted }: Schedule): Float64Array {
  const demands = new Float64Array(nodes.length)
  for (const id of wanted) demands[id] += sizeOf(nodes[id].shape)
  for (const id of order.toReversed()) {
    const { op, inputs, shape } = nodes[id]
    for (const input of inputs)
      demands[input] += VIEW_OPS.has(op)
        ? demands[id]
        : sizeOf(ELEMENTWISE_OPS.has(op) ? shape : nodes[input].shape)
  }
  return demands
}

/** Computing it again for each reader costs less than writing and reading it. */
function isCheap(value: Value): boolean {
  const isWhole = ({ strides }: View): boolean => !strides.includes(0)
  return !isView(value) && value.cost <= 1 && leavesOf(value).filter(isWhole).length <= 1
}

export function lower(schedule: Schedule, sizes: Sizes): Builder {
  const { nodes, order, wanted } = schedule
  const b = new Builder(nodes, sizes)
  const demands = demandsOf(schedule)
  const isWanted = new Set(wanted)
  const keep = (id: NodeId): void => {
    if (!isWanted.has(id)) return
    const reads = [b.dense(id)]
    b.tasks.push({
      reads,
      run: ([data], _, { values }) => void values.set(id, data.slice()),
      work: 0,
      isLarge: false,
    })
  }
  for (const id of givenTo(schedule)) {
    const given = b.allocate(nodes[id].shape, heldAs(nodes[id].dtype))
    b.values[id] = b.call(given, {
      reads: [],
      run: (_, __, { values }) => values.get(id)!,
      work: 0,
      isLarge: false,
    })
  }
  for (const id of order) {
    const value = dispatch(RULES, nodes[id], b, id)
    const canWait =
      isView(value) || (b.isLarge(value.shape) && (demands[id] <= sizeOf(value.shape) || isCheap(value)))
    b.values[id] = canWait ? value : b.stored(value)
    keep(id)
  }
  return b
}
