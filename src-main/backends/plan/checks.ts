/** flopscope's `as_symmetric` raises on a gap or a NaN. A run must fail where its export would. */
import { sizeOf, type Attributes, type NodeId, type Op } from '#shared/array/program'
import { failureAt, type Values } from '../backend'
import { derive, type Schedule } from './schedule'

const ABSOLUTE_TOLERANCE = 1e-6
const RELATIVE_TOLERANCE = 1e-5

/** Adds to each `asSymmetric` the nodes that count the entries of each row that pass. */
export function addChecks(schedule: Schedule): { schedule: Schedule; verify(values: Values): void } {
  const nodes = [...schedule.nodes]
  const order: NodeId[] = []
  const checks: NodeId[] = []
  for (const id of schedule.order) {
    order.push(id)
    if (nodes[id].op !== 'asSymmetric') continue
    const add = <O extends Op>(op: O, inputs: NodeId[], attributes = {} as Attributes[O]): NodeId => {
      order.push(nodes.push(derive(nodes, nodes[id], op, inputs, attributes)) - 1)
      return nodes.length - 1
    }
    const dtype = nodes[id].dtype === 'float64' ? 'float64' : 'float32'
    const scalar = (value: number): NodeId => add('scalar', [], { value, dtype })
    // A ceiling on each mirror image, since a difference would fail the equal infinities that numpy allows.
    const scaled = [1, -1].map((sign) => add('multiply', [id, scalar(1 + sign * RELATIVE_TOLERANCE)]))
    const ceiling = add('add', [add('maximum', scaled), scalar(ABSOLUTE_TOLERANCE)])
    const passes = add('greaterEqual', [ceiling, add('transpose', [id], { axes: [1, 0] })])
    checks.push(add('sum', [add('cast', [passes], { dtype: 'float32' })], { axis: 1 }))
  }
  return {
    schedule: { nodes, order, wanted: [...schedule.wanted, ...checks] },
    verify(values) {
      const failed = checks.find((id) => values.get(id)!.some((count) => count !== sizeOf(nodes[id].shape)))
      if (failed === undefined) return
      throw failureAt(nodes[failed], 'as_symmetric: the matrix is not symmetric, or it holds a NaN')
    },
  }
}
