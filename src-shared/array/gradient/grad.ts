/** Gradients in reverse mode. They are traced as further operations, so they run on every back end. */
import { UserError } from '../../errors'
import * as array from '../operations'
import { ELEMENTWISE_OPS, VIEW_OPS, dispatch, type Node, type NodeId, type Op } from '../program'
import { Tensor, billedTo, inFrame, tracedNodes } from '../trace'
import { RULES } from './rules'
import { Slope, zerosOf } from './shares'

const CHOOSING_OPS: ReadonlySet<Op> = new Set<Op>(['where', 'maximum', 'minimum'])
const UNBOUNDED_OPS: ReadonlySet<Op> = new Set<Op>(['divide', 'sqrt', 'arcsin', 'log', 'exp'])
/** Their slopes multiply by no value. */
const ADDING_OPS: ReadonlySet<Op> = new Set<Op>([...CHOOSING_OPS, 'add', 'subtract', 'negative', 'cast'])

const isByEntry = ({ op }: Node): boolean => ELEMENTWISE_OPS.has(op) || VIEW_OPS.has(op)

/** For each node, whether finite numbers can give it an infinity or a NaN, which a guard may later pass over. */
function risksOf(nodes: readonly Node[]): boolean[] {
  const risks: boolean[] = []
  for (const node of nodes) {
    const isByNumber = node.op === 'divide' && nodes[node.inputs[1]].op === 'scalar'
    const inherits = isByEntry(node) && node.op !== 'where' && node.inputs.some((input) => risks[input])
    risks.push(inherits || (UNBOUNDED_OPS.has(node.op) && !isByNumber))
  }
  return risks
}

/** For each node, whether it is a float that one of `sources` reaches. */
function reachOf(nodes: readonly Node[], sources: readonly Tensor[]): boolean[] {
  const isSource = new Set(sources.map(({ id }) => id))
  const reached: boolean[] = []
  nodes.forEach(({ dtype, inputs }, id) =>
    reached.push(dtype.startsWith('float') && (isSource.has(id) || inputs.some((input) => reached[input]))),
  )
  return reached
}

/**
 * The slope of one number along each entry of each of `sources`. Sorts, selections and draws count as constants,
 * and an entry that a guard passes over adds nothing, whatever it holds.
 */
export function grad(loss: Tensor, sources: readonly Tensor[]): Tensor[] {
  if (loss.shape.length > 0) throw new UserError(`grad needs one number, not (${loss.shape.join(', ')})`)
  const nodes = tracedNodes().slice(0, loss.id + 1)
  const [reached, risks] = [reachOf(nodes, sources), risksOf(nodes)]
  const tensorAt = (id: NodeId): Tensor => new Tensor(id, nodes[id])
  const slopes = new Map<NodeId, Slope>()
  const ofParts = new Map<NodeId, Tensor[]>()
  const totals = new Map<NodeId, Tensor>()
  /** The nodes whose slope a guard may have set to 0. */
  const guarded = new Set<NodeId>()
  const slopeAt = (id: NodeId): Slope => slopes.get(id) ?? slopes.set(id, new Slope(tensorAt(id))).get(id)!

  function visit(node: Node, id: NodeId): void {
    const y = tensorAt(id)
    const g = node.parts ? y : slopeAt(id).sum()
    totals.set(id, g)
    if (node.op === 'part') {
      const parts = ofParts.get(node.inputs[0]) ?? []
      const earlier = parts[node.attributes.index]
      parts[node.attributes.index] = earlier ? array.add(earlier, g) : g
      ofParts.set(node.inputs[0], parts)
    }
    const site = { operands: node.inputs.map(tensorAt), y, g, parts: ofParts.get(id) ?? [] }
    // 0 × ∞ would be a NaN.
    const needsCare = guarded.has(id) && risks[id] && ELEMENTWISE_OPS.has(node.op) && !ADDING_OPS.has(node.op)
    dispatch(RULES, node, site).forEach((trace, at) => {
      const input = node.inputs[at]
      if (!trace || !reached[input]) return
      const share = trace()
      slopeAt(input).add(needsCare ? array.where(array.cast(g, 'bool'), share as Tensor, 0) : share)
      if (CHOOSING_OPS.has(node.op) || (guarded.has(id) && isByEntry(node))) guarded.add(input)
    })
  }

  return inFrame(
    { kind: 'routine', name: 'gradient', doc: 'The slopes of a number, in reverse mode.' },
    () => {
      slopeAt(loss.id).add(array.sum(array.cast(array.ones([1]), loss.dtype)))
      for (let id = loss.id; id >= 0; id--)
        if (reached[id] && (slopes.has(id) || ofParts.has(id)))
          billedTo(nodes[id].block, () => visit(nodes[id], id))
      return sources.map(({ id, shape, dtype }) => totals.get(id) ?? zerosOf(shape, dtype))
    },
  )
}
