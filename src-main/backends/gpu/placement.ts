/**
 * Decides where each operation runs, and in which turn. The host and the device take turns, and each of the
 * host's waits for the device, so there are as few as the program allows.
 */
import { sizeOf, type Node, type NodeId } from '#shared/array/program'
import { isHostOp } from '../host/run'
import { readersOf, workOf, ELEMENT_WORK, type Schedule } from '../plan/schedule'
import { MAX_ELEMENTS } from './limits'

export interface Turn {
  side: 'host' | 'device'
  order: NodeId[]
}

export interface Placement {
  /** The schedule, with the normal distribution in float32 wherever nothing reads more. */
  schedule: Schedule
  /** In no turn: what is supplied, drawn or fixed, and plain copies of that. Each is made when it is first read. */
  sources: Set<NodeId>
  turns: Turn[]
}

function needsHost(nodes: readonly Node[], id: NodeId): boolean {
  const node = nodes[id]
  const operands = node.inputs.map((input) => nodes[input])
  const numbers = [node, ...(node.op === 'take' ? [] : operands)]
  return (
    isHostOp(node.op) ||
    numbers.some(({ dtype }) => dtype === 'float64' || dtype === 'int64') ||
    [node, ...operands].some(({ shape }) => sizeOf(shape) > MAX_ELEMENTS)
  )
}

/** flopscope's `normCdf` and `normPdf` give float64, which `Phi` and `phi` round at once. */
function narrowed(schedule: Schedule, readers: Map<NodeId, NodeId[]>): Schedule {
  const nodes = [...schedule.nodes]
  const isRounding = (id: NodeId): boolean => nodes[id].op === 'cast' && nodes[id].dtype === 'float32'
  for (const id of schedule.order) {
    const { op, inputs } = nodes[id]
    if ((op !== 'normCdf' && op !== 'normPdf') || nodes[inputs[0]].dtype !== 'float32') continue
    if (readers.get(id)!.every(isRounding) && !schedule.wanted.includes(id))
      nodes[id] = { ...nodes[id], dtype: 'float32' }
  }
  return { ...schedule, nodes }
}

const isPlainCopy = ({ op, attributes, dtype }: Node): boolean =>
  op === 'cast' ? dtype === 'float32' : op === 'slice' && attributes.axis === 0 && attributes.step === 1

/** Work on up to `small` elements may go to either side, and stays where its operands are. */
export function place(given: Schedule, small: number): Placement {
  const readers = readersOf(given)
  const schedule = narrowed(given, readers)
  const { nodes } = schedule
  const sources = new Set<NodeId>()
  /** The host's turns are the even ones. */
  const parities = new Map<NodeId, 0 | 1 | undefined>()
  for (const id of schedule.order) {
    const { inputs } = nodes[id]
    const isHosts = needsHost(nodes, id)
    const isSmall =
      workOf(nodes, id) <= ELEMENT_WORK * small &&
      inputs.every((input) => sizeOf(nodes[input].shape) <= small)
    if (inputs.length === 0 || (isHosts && isPlainCopy(nodes[id]) && !parities.has(inputs[0])))
      sources.add(id)
    else parities.set(id, isHosts ? 0 : isSmall ? undefined : 1)
  }
  const order = [...parities.keys()]
  const nearest = (id: NodeId, turn: number, direction: 1 | -1): number =>
    (parities.get(id) ?? turn % 2) === turn % 2 ? turn : turn + direction

  const turnOf = new Map<NodeId, number>()
  const earliest = (id: NodeId): number =>
    nearest(
      id,
      nodes[id].inputs.reduce((turn, input) => Math.max(turn, turnOf.get(input) ?? 0), 0),
      1,
    )
  let last = 0
  for (const id of order) {
    turnOf.set(id, earliest(id))
    last = Math.max(last, turnOf.get(id)!)
  }
  // The results come down in any case, so a turn of the host's may follow. The device has at least one.
  last = Math.max(1, last + (last % 2))
  const latest = new Map<NodeId, number>()
  for (const id of order.toReversed()) {
    const bound = readers.get(id)!.reduce((turn, reader) => Math.min(turn, latest.get(reader)!), last)
    latest.set(id, nearest(id, bound, -1))
  }

  // Within those bounds the program's order is kept, since work that ran ahead would pile up its results.
  const turns = Array.from({ length: last + 1 }, (_, at): Turn => ({
    side: at % 2 ? 'device' : 'host',
    order: [],
  }))
  let reached = 0
  for (const id of order) {
    const first = earliest(id)
    const due = Math.max(first, reached)
    // Small work joins its operands if their turn is still recent. Else it goes to the device, like the rest.
    const staysPut = first >= reached - 1 && nodes[id].inputs.some((input) => turnOf.has(input))
    const wished = parities.get(id) !== undefined ? nearest(id, due, 1) : staysPut ? first : due | 1
    // A factorisation's parts are never sent apart from it.
    const turn = nodes[id].op === 'part' ? first : Math.min(wished, latest.get(id)!)
    turnOf.set(id, turn)
    turns[turn].order.push(id)
    reached = Math.max(reached, turn)
  }
  return { schedule, sources, turns: turns.filter(({ order }) => order.length > 0) }
}
