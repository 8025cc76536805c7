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

/** flopscope discounts a product of one object with itself. Is this such a product, traced as an ordinary one? */
function hasUnplannedTwins(node: Node, first: Node): boolean {
  if (node.inputs.length !== 2 || node.inputs[0] !== node.inputs[1]) return false
  if (node.op === 'sandwich') return true
  return !node.symmetric && (node.op === 'outer' || (node.op === 'matmul' && first.symmetric))
}

/** Copies an operand where Python would otherwise overwrite a live array, or stray from our price. */
function addCopies(program: Program): Program {
  const { nodes } = program
  const lastReader = new Array<number>(nodes.length).fill(-1)
  nodes.forEach(({ op, inputs }, id) => {
    for (const input of inputs)
      lastReader[input] = Math.max(lastReader[input], VIEW_OPS.has(op) ? Infinity : id)
  })
  const toCopy = nodes.map((node, id): number | undefined => {
    const first = nodes[node.inputs[0]]
    if (hasUnplannedTwins(node, first)) return 1
    if (node.op !== 'withDiagonal') return undefined
    const isShared = VIEW_OPS.has(first.op) || first.op === 'weights' || first.setup !== node.setup
    return isShared || lastReader[node.inputs[0]] !== id ? 0 : undefined
  })
  if (toCopy.every((operand) => operand === undefined)) return program
  return rewrite(program, (node, append, oldId) => {
    const operand = toCopy[oldId]
    if (operand === undefined) return append(node)
    const { shape, dtype } = nodes[nodes[oldId].inputs[operand]]
    const inputs = [node.inputs[operand]]
    const copy = append({
      ...node,
      op: 'cast',
      attributes: { dtype },
      inputs,
      shape,
      dtype,
      symmetric: false,
    })
    return append({ ...node, inputs: node.inputs.with(operand, copy) })
  })
}

export function optimise(program: Program): Program {
  return addCopies(simplify(program))
}
