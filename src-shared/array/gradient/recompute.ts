/**
 * Lets a gradient compute a layer's large arrays again when it comes back to that layer, so that they need not be
 * held meanwhile. It runs after the other passes, which would merge the repeats.
 */
import { ancestry } from '../passes'
import {
  ELEMENTWISE_OPS,
  VIEW_OPS,
  bytesOf,
  sizeOf,
  type Frame,
  type Node,
  type NodeId,
  type Program,
} from '../program'

export interface Allowance {
  /** A smaller array is always kept. */
  largeElements: number
  /** The products of the last layers are kept while all that is kept fits in this. */
  keptBytes: number
}

const ALLOWANCE: Allowance = { largeElements: 2 ** 14, keptBytes: 2.5e9 }

/** Each takes about as long as reading its result back would. */
const isCheap = ({ op }: Node): boolean =>
  ELEMENTWISE_OPS.has(op) ||
  VIEW_OPS.has(op) ||
  ['outer', 'concatenate', 'stack', 'diag', 'withDiagonal'].includes(op)

/** For each frame, the outermost turn of a loop that holds it, which is a layer. Outside any it is 0. */
function layersOf(frames: readonly Frame[]): number[] {
  const layers: number[] = []
  frames.forEach(({ kind, parent }, at) => layers.push(layers[parent] || (kind === 'turn' ? at : 0)))
  return layers
}

/** The forward nodes to compute again. */
function repeatsOf(program: Program, isForward: readonly boolean[], allowance: Allowance): Set<NodeId> {
  const { nodes } = program
  const layers = layersOf(program.frames)
  const layerOf = (id: NodeId): number => layers[nodes[id].frame]
  const [handedOn, readBack] = [new Set<NodeId>(), new Set<NodeId>()]
  nodes.forEach(({ inputs }, id) => {
    for (const input of inputs)
      if (!isForward[id]) readBack.add(input)
      else if (layerOf(input) !== layerOf(id)) handedOn.add(input)
  })
  const mayRepeat = (node: Node, id: NodeId): boolean =>
    node.inputs.length > 0 &&
    !node.setup &&
    sizeOf(node.shape) >= allowance.largeElements &&
    (VIEW_OPS.has(node.op) || (layerOf(id) > 0 && !handedOn.has(id)))

  const repeats = new Set<NodeId>()
  let room = allowance.keptBytes
  for (const id of handedOn) if (!VIEW_OPS.has(nodes[id].op)) room -= bytesOf(nodes[id])
  for (let id = nodes.length - 1; id >= 0; id--) {
    const node = nodes[id]
    if (!isForward[id] || !readBack.has(id) || !mayRepeat(node, id)) continue
    if (!isCheap(node) && (room -= bytesOf(node)) >= 0) continue
    repeats.add(id)
    for (const input of node.inputs) readBack.add(input)
  }
  return repeats
}

/** `forward` names the results that are no slopes. Nodes move, and labels are dropped. */
export function withRecomputing(
  program: Program,
  forward: readonly NodeId[],
  allowance = ALLOWANCE,
): Program {
  const isForward = ancestry(program.nodes, [...forward, program.output])
  const repeats = repeatsOf(program, isForward, allowance)
  const nodes: Node[] = []
  const moved: NodeId[] = []
  const again = new Map<NodeId, NodeId>()
  const append = (id: NodeId, placeOf: (input: NodeId) => NodeId): NodeId => {
    const inputs = program.nodes[id].inputs.map(placeOf)
    return nodes.push({ ...program.nodes[id], inputs }) - 1
  }
  function fresh(id: NodeId): NodeId {
    if (!repeats.has(id)) return moved[id]
    if (!again.has(id)) again.set(id, append(id, fresh))
    return again.get(id)!
  }
  for (const id of program.nodes.keys())
    moved.push(append(id, isForward[id] ? (input) => moved[input] : fresh))
  const follow = (ids: Program['results']): Program['results'] =>
    Object.fromEntries(Object.entries(ids).map(([name, id]) => [name, moved[id]]))
  const { output, probes, results } = program
  return {
    ...program,
    nodes,
    labels: [],
    output: moved[output],
    probes: follow(probes),
    results: follow(results),
  }
}
