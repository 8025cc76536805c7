/** A program as a back end sees it: its nodes, perhaps with more appended, and an order to compute them in. */
import { infer } from '#shared/array/infer'
import { sizeOf, type Attributes, type Node, type NodeId, type Op } from '#shared/array/program'

export interface Schedule {
  nodes: readonly Node[]
  /** What to compute. A node that is read or wanted, and is not here, is given. */
  order: readonly NodeId[]
  wanted: readonly NodeId[]
}

/** Keeps what `wanted` depends on, looking no further back than a given node. */
export function narrow(
  { nodes, order }: Omit<Schedule, 'wanted'>,
  wanted: readonly NodeId[],
  isGiven: (id: NodeId) => boolean = () => false,
): Schedule {
  const needed = new Uint8Array(nodes.length)
  for (const id of wanted) needed[id] = 1
  const kept: NodeId[] = []
  for (const id of order.toReversed()) {
    if (!needed[id] || isGiven(id)) continue
    kept.push(id)
    for (const input of nodes[id].inputs) needed[input] = 1
  }
  return { nodes, order: kept.reverse(), wanted }
}

export function givenTo({ nodes, order, wanted }: Schedule): NodeId[] {
  const isGiven = new Uint8Array(nodes.length)
  for (const id of wanted) isGiven[id] = 1
  for (const id of order) for (const input of nodes[id].inputs) isGiven[input] = 1
  for (const id of order) isGiven[id] = 0
  return [...nodes.keys()].filter((id) => isGiven[id])
}

export function readersOf({ nodes, order }: Schedule): Map<NodeId, NodeId[]> {
  const readers = new Map(order.map((id): [NodeId, NodeId[]] => [id, []]))
  for (const id of order) for (const input of nodes[id].inputs) readers.get(input)?.push(id)
  return readers
}

/** A new node for a rewrite, in the same block as the node that it helps to compute. */
export function derive<O extends Op>(
  nodes: readonly Node[],
  { block, frame }: Node,
  op: O,
  inputs: readonly NodeId[],
  attributes: Attributes[O],
): Node {
  // Written out in full, since spreading objects took most of a plan's time.
  const operands = inputs.map((id) => {
    const { shape, dtype, symmetric, parts } = nodes[id]
    return { id, shape, dtype, symmetric, parts }
  })
  const { shape, dtype, symmetric, parts } = infer(op, operands, attributes)
  const setup = inputs.every((id) => nodes[id].setup)
  return { op, attributes, inputs, shape, dtype, symmetric, parts, block, frame, setup } as Node
}

/** Elementwise work waits on memory, so an element takes as long as this many FLOPs of a product. */
export const ELEMENT_WORK = 25

/** A rough measure of time, in FLOPs of a product. */
export function workOf(nodes: readonly Node[], id: NodeId): number {
  const { op, shape, inputs } = nodes[id]
  const first = nodes[inputs[0]]?.shape ?? []
  if (op === 'matmul') return 2 * sizeOf(shape) * first.at(-1)!
  if (op === 'gram') return 2 * sizeOf(shape) * first[0]
  if (op === 'sandwich') return 4 * sizeOf(shape) * first[0]
  return ELEMENT_WORK * sizeOf(shape)
}
