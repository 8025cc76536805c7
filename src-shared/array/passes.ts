/** Rewrites that run before both the bill and the printer, so that the two see the same work. */
import {
  VIEW_OPS,
  isSupplied,
  sizeOf,
  type Draw,
  type Node,
  type NodeId,
  type NodeOf,
  type Program,
} from './program'

/**
 * Rebuilds a program node by node, reusing its nodes and their lists of inputs. `place` gets each with its inputs renumbered, and
 * returns where its value now is, having appended what it needs, or -1 to drop it.
 */
function rewrite(program: Program, place: (node: Node, nodes: Node[], oldId: NodeId) => NodeId): Program {
  const nodes: Node[] = []
  const moved = new Int32Array(program.nodes.length)
  program.nodes.forEach((node, id) => {
    const inputs = node.inputs as NodeId[]
    for (let at = 0; at < inputs.length; at++) inputs[at] = moved[inputs[at]]
    moved[id] = place(node, nodes, id)
  })
  for (const label of program.labels) label.node = moved[label.node]
  const follow = (ids: Program['probes']): Program['probes'] =>
    Object.fromEntries(
      Object.entries(ids).flatMap(([name, id]) => (moved[id] < 0 ? [] : [[name, moved[id]]])),
    )
  return {
    ...program,
    nodes,
    labels: program.labels.filter(({ node }) => node >= 0),
    output: moved[program.output],
    probes: follow(program.probes),
    results: follow(program.results),
  }
}

/** For each node, whether any of `wanted` depends on it, looking no further back than a `known` node. */
export function ancestry(
  nodes: readonly Node[],
  wanted: Iterable<NodeId>,
  known?: (id: NodeId) => boolean,
): boolean[] {
  const needed = new Array<boolean>(nodes.length).fill(false)
  for (const id of wanted) needed[id] = true
  for (let id = nodes.length - 1; id >= 0; id--) {
    if (!needed[id] || known?.(id)) continue
    const { inputs } = nodes[id]
    for (let at = 0; at < inputs.length; at++) needed[inputs[at]] = true
  }
  return needed
}

/** A parameter's values are too many to compare, and are told apart by identity. */
function isSameAttribute(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false
  return a.every((item, at) => item === b[at])
}

function hasSameAttributes({ attributes: a }: Node, { attributes: b }: Node): boolean {
  const [first, second] = [a as Record<string, unknown>, b as Record<string, unknown>]
  for (const name in first) if (!isSameAttribute(first[name], second[name])) return false
  for (const name in second) if (!(name in first)) return false
  return true
}

/** Equal for sources that may be the same. */
function sourceKey({ op, attributes, shape }: Node): number | string {
  if (op === 'scalar') return attributes.value
  return op === 'constant' ? `${shape} ${attributes.values[0]}` : op === 'input' ? attributes.name : op
}

function isSameWork(a: Node, b: Node): boolean {
  if (a.op !== b.op || a.inputs.length !== b.inputs.length) return false
  const commutes = a.op === 'add' || a.op === 'multiply'
  if (commutes && a.inputs[0] === b.inputs[1] && a.inputs[1] === b.inputs[0]) return true
  return a.inputs.every((input, at) => input === b.inputs[at]) && hasSameAttributes(a, b)
}

/** The output's draws come first, so that asking for further results never changes it. */
function orderDraws({ nodes, output }: Program, needed: readonly boolean[]): void {
  const draws: NodeId[] = []
  nodes.forEach(({ op }, id) => op === 'normal' && needed[id] && draws.push(id))
  if (draws.length === 0) return
  const isOfOutput = ancestry(nodes, [output])
  let earlier: Draw[] = []
  for (const id of draws.sort((a, b) => Number(isOfOutput[b]) - Number(isOfOutput[a]))) {
    const node = nodes[id] as NodeOf<'normal'>
    node.attributes = { ...node.attributes, earlier }
    earlier = [...earlier, { count: sizeOf(node.shape), dtype: node.attributes.dtype }]
  }
}

/** Drops unused results, merges repeated work, orders the draws, and marks what `setup()` can do. */
function simplify(program: Program): Program {
  const needed = ancestry(program.nodes, [program.output, ...Object.values(program.results)])
  orderDraws(program, needed)
  // Few nodes share their latest input, so it is a cheaper key than any text. The meter runs on each keystroke.
  const newestByInput = new Int32Array(program.nodes.length).fill(-1)
  const newestSources = new Map<number | string, NodeId>()
  /** The one before it with the same key. */
  const peerOf = new Int32Array(program.nodes.length)
  return rewrite(program, (node, nodes, oldId) => {
    if (!needed[oldId]) return -1
    if (node.op === 'normal') return nodes.push(node) - 1
    let latest = -1
    let setup = !isSupplied(node)
    for (let at = 0; at < node.inputs.length; at++) {
      latest = Math.max(latest, node.inputs[at])
      setup &&= nodes[node.inputs[at]].setup
    }
    const newest = latest < 0 ? (newestSources.get(sourceKey(node)) ?? -1) : newestByInput[latest]
    for (let peer = newest; peer >= 0; peer = peerOf[peer]) if (isSameWork(nodes[peer], node)) return peer
    node.setup = setup
    peerOf[nodes.length] = newest
    if (latest < 0) newestSources.set(sourceKey(node), nodes.length)
    else newestByInput[latest] = nodes.length
    return nodes.push(node) - 1
  })
}

/** flopscope discounts a product of one object with itself. Is this such a product, traced as an ordinary one? */
function hasUnplannedTwins(node: Node, first: Node): boolean {
  if (node.inputs.length !== 2 || node.inputs[0] !== node.inputs[1]) return false
  if (node.op === 'sandwich') return true
  return !node.symmetric && (node.op === 'outer' || (node.op === 'matmul' && first.symmetric))
}

/** BLAS mirrors a Gram matrix exactly only if one axis has unit stride. Otherwise flopscope's check can raise. */
function mayLackUnitStride(nodes: readonly Node[], node: Node): boolean {
  if (node.op === 'select' || (node.op === 'slice' && node.attributes.step > 1)) return true
  return VIEW_OPS.has(node.op) && mayLackUnitStride(nodes, nodes[node.inputs[0]])
}

/** Copies an operand where Python would otherwise overwrite a live array, raise, or stray from our price. */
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
    if (node.op === 'gram' && mayLackUnitStride(nodes, first)) return 0
    if (node.op !== 'withDiagonal') return undefined
    const isShared = VIEW_OPS.has(first.op) || isSupplied(first) || first.setup !== node.setup
    return isShared || lastReader[node.inputs[0]] !== id ? 0 : undefined
  })
  if (toCopy.every((operand) => operand === undefined)) return program
  return rewrite(program, (node, placed, oldId) => {
    const operand = toCopy[oldId]
    if (operand !== undefined) {
      const inputs = [node.inputs[operand]]
      const { shape, dtype } = placed[inputs[0]]
      node.inputs = node.inputs.with(operand, placed.length)
      placed.push({ ...node, op: 'cast', attributes: { dtype }, inputs, shape, dtype, symmetric: false })
    }
    return placed.push(node) - 1
  })
}

/** Takes over the traced program's nodes and labels. */
export function optimise(program: Program): Program {
  return addCopies(simplify(program))
}

/** A copy in which these nodes are inputs of these names, so that a run skips what lies before them. No node moves. */
export function withInputs(program: Program, replaced: Readonly<Record<string, NodeId>>): Program {
  const names = new Map(Object.entries(replaced).map(([name, id]) => [id, name]))
  const nodes: Node[] = []
  program.nodes.forEach((node, id) => {
    const [name, { shape, dtype }] = [names.get(id), node]
    if (name !== undefined)
      nodes.push({ ...node, op: 'input', attributes: { name, shape, dtype }, inputs: [], setup: false })
    else if (node.setup && node.inputs.some((input) => !nodes[input].setup))
      nodes.push({ ...node, setup: false })
    else nodes.push(node)
  })
  return { ...program, nodes }
}
