/** Rewrites that run before both the bill and the printer, so that the two see the same work. */
import { VIEW_OPS, sizeOf, type Draw, type Node, type NodeId, type Program } from './program'

/**
 * Rebuilds a program node by node. `place` gets each node with its inputs renumbered, and returns where
 * its value now is, having appended what it needs, or undefined to drop it.
 */
export function rewrite(
  program: Program,
  place: (node: Node, append: (node: Node) => NodeId, oldId: NodeId) => NodeId | undefined,
): Program {
  const nodes: Node[] = []
  const moved: (NodeId | undefined)[] = []
  const append = (node: Node): NodeId => nodes.push(node) - 1
  program.nodes.forEach((node, id) => {
    moved.push(place({ ...node, inputs: node.inputs.map((input) => moved[input]!) }, append, id))
  })
  const survives = (id: NodeId): boolean => moved[id] !== undefined
  const probes = Object.entries(program.probes).filter(([, id]) => survives(id))
  return {
    ...program,
    nodes,
    labels: program.labels
      .filter(({ node }) => survives(node))
      .map(({ frame, node, name }) => ({ frame, name, node: moved[node]! })),
    output: moved[program.output]!,
    probes: Object.fromEntries(probes.map(([block, id]) => [block, moved[id]!])),
  }
}

/** For each node, whether any of `wanted` depends on it, looking no further back than a `known` node. */
export function ancestry(
  nodes: readonly Node[],
  wanted: Iterable<NodeId>,
  known: (id: NodeId) => boolean = () => false,
): boolean[] {
  const needed = new Array<boolean>(nodes.length).fill(false)
  for (const id of wanted) needed[id] = true
  for (let id = nodes.length - 1; id >= 0; id--) {
    if (needed[id] && !known(id)) for (const input of nodes[id].inputs) needed[input] = true
  }
  return needed
}

/** Drops unused results, merges repeated work, orders the draws, and marks what `setup()` can do. */
function simplify(program: Program): Program {
  const needed = ancestry(program.nodes, [program.output])
  const seen = new Map<string, NodeId>()
  const inSetup: boolean[] = []
  let earlier: Draw[] = []
  return rewrite(program, (node, append, oldId) => {
    if (!needed[oldId]) return undefined
    if (node.op === 'normal') {
      node.attributes = { ...node.attributes, earlier }
      earlier = [...earlier, { count: sizeOf(node.shape), dtype: node.attributes.dtype }]
      return append(node)
    }
    const key = `${node.op} ${node.inputs.join()} ${Object.values(node.attributes).join(' ')}`
    let id = seen.get(key)
    if (id === undefined) {
      node.setup = node.op !== 'weights' && node.inputs.every((input) => inSetup[input])
      id = append(node)
      inSetup[id] = node.setup
      seen.set(key, id)
    }
    return id
  })
}

/** Merging can make two operands one node, which earns a tag that tracing did not see. Keep them two. */
function changesTagIfMerged(node: Node): boolean {
  return (node.op === 'outer' || node.op === 'matmul') && !node.symmetric && node.inputs[0] === node.inputs[1]
}

/** Copies an operand where Python would otherwise overwrite a live array, or tag a result that we did not. */
function addCopies(program: Program): Program {
  const { nodes } = program
  const lastReader = new Map<NodeId, number>()
  nodes.forEach((node, id) => {
    for (const input of node.inputs) {
      if (lastReader.get(input) !== Infinity) lastReader.set(input, VIEW_OPS.has(node.op) ? Infinity : id)
    }
  })
  const needsCopy = (id: NodeId): boolean => {
    const node = nodes[id]
    const first = nodes[node.inputs[0]]
    if (changesTagIfMerged(node)) return node.op === 'outer' || first.symmetric
    if (node.op !== 'withDiagonal') return false
    const isShared = VIEW_OPS.has(first.op) || first.op === 'weights' || first.setup !== node.setup
    return isShared || lastReader.get(node.inputs[0]) !== id
  }
  if (!nodes.some((_, id) => needsCopy(id))) return program
  return rewrite(program, (node, append, oldId) => {
    if (!needsCopy(oldId)) return append(node)
    const { shape, dtype } = nodes[nodes[oldId].inputs[0]]
    const [first, ...rest] = node.inputs
    const copy = append({ ...node, op: 'cast', attributes: { dtype }, inputs: [first], shape, dtype })
    return append({ ...node, inputs: [copy, ...rest] })
  })
}

export function optimise(program: Program): Program {
  return addCopies(simplify(program))
}
