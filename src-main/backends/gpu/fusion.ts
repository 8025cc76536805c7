import { sizeOf, type NodeId } from '#shared/array/program'
import { isStrided } from '../layout'
import { readersOf, type Schedule } from '../plan/schedule'
import { FORMULAS } from './elementwise'
import { MAX_ARRAYS } from './limits'

/** gpu.js takes long to translate a long kernel, and a short one is more often used again. */
const MAX_OPERATIONS = 16

export interface Fusion {
  /** The elementwise nodes that their one reader computes along the way, and the views that are read in place. */
  fused: Set<NodeId>
  /** For each node, the stored values that it reads, itself or through fused nodes. */
  reads: Map<NodeId, NodeId[]>
}

export function fuse(schedule: Schedule, onDevice: ReadonlySet<NodeId>): Fusion {
  const { nodes, order } = schedule
  const readers = readersOf(schedule)
  const wanted = new Set(schedule.wanted)
  const fusion: Fusion = { fused: new Set(), reads: new Map() }
  const operations = new Map<NodeId, number>()
  const readsViews = (id: NodeId): boolean =>
    onDevice.has(id) && (nodes[id].op in FORMULAS || isStrided(nodes[id]))
  for (const id of order) {
    const { op, inputs, shape } = nodes[id]
    let reads = [
      ...new Set(inputs.flatMap((input) => (fusion.fused.has(input) ? fusion.reads.get(input)! : input))),
    ]
    if (isStrided(nodes[id]) && onDevice.has(id) && !wanted.has(id) && readers.get(id)!.every(readsViews))
      fusion.fused.add(id)
    if (op in FORMULAS && onDevice.has(id)) {
      let count = 1
      // An outer product's operands do not broadcast to its shape.
      for (const input of op === 'outer' ? [] : inputs) {
        const isPrivate = operations.has(input) && readers.get(input)!.length === 1 && !wanted.has(input)
        if (!isPrivate || sizeOf(nodes[input].shape) !== sizeOf(shape)) continue
        const merged = [...new Set([...reads.filter((read) => read !== input), ...fusion.reads.get(input)!])]
        const arrays = merged.filter((read) => nodes[read].op !== 'scalar').length
        if (arrays > MAX_ARRAYS || count + operations.get(input)! > MAX_OPERATIONS) continue
        fusion.fused.add(input)
        count += operations.get(input)!
        reads = merged
      }
      operations.set(id, count)
    }
    fusion.reads.set(id, reads)
  }
  return fusion
}
