/** Arithmetic that writes over a large operand, since freeing one takes as much unmetered time as twenty calls. */
import { sameShape } from '../array/infer'
import {
  ARITHMETIC_OPS,
  UNARY_OPS,
  bytesOf,
  type Node,
  type NodeId,
  type Op,
  type Program,
} from '../array/program'
import { LARGE_BYTES } from '../meter/memory'

/** The Python function that overwrites its first operand. */
export const OVERWRITERS: Partial<Record<Op, string>> = { add: 'plus', subtract: 'minus', multiply: 'times' }

/** Their results share memory with nothing. */
const FRESH_OPS: ReadonlySet<Op> = new Set<Op>([
  ...UNARY_OPS,
  ...ARITHMETIC_OPS,
  'matmul',
  'outer',
  'concatenate',
])

/** For each node that can, which operand it overwrites: one like its result, that nothing else reads. */
export function overwrittenOperands({ nodes, output }: Program): Map<NodeId, number> {
  const reads = new Int32Array(nodes.length)
  for (const id of [output, ...nodes.flatMap(({ inputs }) => inputs)]) reads[id]++
  const isSpent = (id: NodeId, reader: Node): boolean =>
    reads[id] === 1 &&
    FRESH_OPS.has(nodes[id].op) &&
    !nodes[id].symmetric &&
    nodes[id].setup === reader.setup &&
    sameShape(nodes[id].shape, reader.shape)
  const overwritten = new Map<NodeId, number>()
  nodes.forEach((node, id) => {
    if (!OVERWRITERS[node.op] || bytesOf(node) < LARGE_BYTES) return
    const operand = node.inputs
      .slice(0, node.op === 'subtract' ? 1 : 2)
      .findIndex((input) => isSpent(input, node))
    if (operand >= 0) overwritten.set(id, operand)
  })
  return overwritten
}

export function overwriterDefinitions(
  { nodes }: Program,
  overwritten: ReadonlyMap<NodeId, number>,
): string[] {
  const used = new Set([...overwritten.keys()].map((id) => nodes[id].op))
  return [...used].sort().map(
    (op) => `def ${OVERWRITERS[op]}(spent, other):
    """In the memory of a large array that nothing else reads."""
    return fnp.${op}(spent, other, out=spent)`,
  )
}
