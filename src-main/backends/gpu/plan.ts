/** A schedule as the GPU back end runs it: kernels, and between them whole programs for the host. */
import type { Node, NodeId, Program } from '#shared/array/program'
import { readersOf, type Schedule } from '../plan/schedule'
import { fuse } from './fusion'
import { place } from './placement'

export interface HostProgram {
  program: Program
  /** For each of the schedule's nodes that later steps read, the program's own. */
  results: Map<NodeId, NodeId>
}

export type Planned = { computes: NodeId[]; reads: NodeId[] } & (
  | { kind: 'source' | 'kernel' }
  /** Its inputs are named by the ids of its `reads`. */
  | ({ kind: 'host' } & HostProgram)
)

export interface Plan {
  schedule: Schedule
  /** The nodes that are never stored, being computed within the kernel of their one reader. */
  fused: ReadonlySet<NodeId>
  steps: Planned[]
}

/** These take less to make again than to send. */
const isRepeated = ({ op }: Node): boolean => op === 'scalar' || op === 'full' || op === 'eye'

function hostStep({ nodes }: Schedule, computes: NodeId[], isReadOutside: (id: NodeId) => boolean): Planned {
  const own: Node[] = []
  const places = new Map<NodeId, NodeId>()
  const reads: NodeId[] = []
  const add = (id: NodeId, node: Node): void =>
    void places.set(id, own.push({ ...node, frame: 0, setup: false }) - 1)
  for (const id of computes) {
    const node = nodes[id]
    for (const input of node.inputs) {
      if (places.has(input)) continue
      const { shape, dtype } = nodes[input]
      const attributes = { name: String(input), shape, dtype }
      add(
        input,
        isRepeated(nodes[input]) ? nodes[input] : { ...nodes[input], op: 'input', attributes, inputs: [] },
      )
      if (!isRepeated(nodes[input])) reads.push(input)
    }
    const inputs = node.inputs.map((input) => places.get(input)!)
    // Its check is in the schedule already.
    const unchecked =
      node.op === 'asSymmetric' && ({ op: 'reshape', attributes: { shape: node.shape } } as const)
    add(id, { ...node, ...unchecked, inputs } as Node)
  }
  const program = {
    width: 0,
    depth: 0,
    nodes: own,
    frames: [],
    labels: [],
    output: own.length - 1,
    probes: {},
    results: {},
  }
  const results = new Map(computes.filter(isReadOutside).map((id) => [id, places.get(id)!]))
  return { kind: 'host', computes, reads, program, results }
}

export function planOf(given: Schedule, small: number): Plan {
  const { schedule, sources, turns } = place(given, small)
  const readers = readersOf(schedule)
  const wanted = new Set(schedule.wanted)
  const { fused, reads } = fuse(
    schedule,
    new Set(turns.flatMap(({ side, order }) => (side === 'device' ? order : []))),
  )
  const steps: Planned[] = []
  function makeSource(id: NodeId): void {
    if (sources.delete(id)) add({ kind: 'source', computes: [id], reads: [...schedule.nodes[id].inputs] })
  }
  function add(step: Planned): void {
    step.reads.forEach(makeSource)
    steps.push(step)
  }
  for (const { side, order } of turns) {
    const within = new Set(order)
    if (side === 'host')
      add(
        hostStep(
          schedule,
          order,
          (id) => wanted.has(id) || readers.get(id)!.some((reader) => !within.has(reader)),
        ),
      )
    else
      for (const id of order)
        if (!fused.has(id)) add({ kind: 'kernel', computes: [id], reads: reads.get(id)! })
  }
  wanted.forEach(makeSource)
  return { schedule, fused, steps }
}
