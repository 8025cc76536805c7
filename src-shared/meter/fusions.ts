/**
 * Joins operations into one call, where flopscope has a call that does the same arithmetic at the same price.
 * Tagged matrices stay out, since flopscope follows their symmetry further than our prices do.
 */
import { sameShape } from '../array/infer'
import type { Node, NodeId, Program } from '../array/program'
import { fusedCall, type Call, type Key, type Uses } from './call'
import { productFuser } from './einsums'

const isIndexing = ({ op }: Node): boolean => op === 'slice' || op === 'select' || op === 'expand'
const whole = (length: number): Key => ({ kind: 'range', start: 0, stop: length, step: 1, length })

/** The keys that also do what a view does, unless it cuts an axis that they have cut or made. */
function keysWith(keys: readonly Key[], view: Node): Key[] | undefined {
  if (view.op !== 'slice' && view.op !== 'select' && view.op !== 'expand') return undefined
  const places = [...keys.keys()].filter((place) => keys[place].kind !== 'at')
  const place = places[view.attributes.axis] ?? keys.length
  if (view.op === 'expand') return keys.toSpliced(place, 0, { kind: 'new' })
  const key = keys[place]
  if (key.kind !== 'range' || key.start > 0 || key.step > 1) return undefined
  if (view.op === 'select') return keys.with(place, { kind: 'at', index: view.attributes.index })
  const { start, stop, step } = view.attributes
  return keys.with(place, { ...key, start, stop, step })
}

function asIndex(node: Node, calls: readonly Call[], { isOwn }: Uses): Call | undefined {
  const inner = calls[node.inputs[0]]
  if (!isIndexing(inner) || !isOwn(node.inputs[0], node)) return undefined
  const source = calls[inner.inputs[0]]
  const before = inner.fused?.kind === 'index' ? inner.fused.keys : keysWith(source.shape.map(whole), inner)
  const keys = !source.symmetric && keysWith(before!, node)
  return keys ? fusedCall(node, inner.inputs, { kind: 'index', keys }) : undefined
}

/** Arrays that were joined twice, or joined and then reshaped to a stack, need one copy. */
function asJoin(node: Node, calls: readonly Call[], { isOwn, isOverwritten }: Uses): Call | undefined {
  const piecesOf = (id: NodeId, axis: number): readonly NodeId[] | undefined => {
    const { op, attributes, inputs } = calls[id]
    const isJoined = op === 'concatenate' && attributes.axis === axis && isOwn(id, node)
    return isJoined && !inputs.some(isOverwritten) ? inputs : undefined
  }
  if (node.op === 'concatenate') {
    const { axis } = node.attributes
    if (!node.inputs.some((input) => piecesOf(input, axis))) return undefined
    const inputs = node.inputs.flatMap((input) => piecesOf(input, axis) ?? input)
    return fusedCall(node, inputs, { kind: 'join', as: 'concatenate', axis })
  }
  const pieces = node.shape.length === 3 ? piecesOf(node.inputs[0], 1) : undefined
  const isLayer = (piece: NodeId): boolean => sameShape(calls[piece].shape, node.shape.toSpliced(1, 1))
  if (!pieces?.every(isLayer) || pieces.every((piece) => calls[piece].symmetric)) return undefined
  return fusedCall(node, pieces, { kind: 'join', as: 'stack', axis: 1 })
}

function usesIn({ nodes, frames, output, results }: Program): Uses {
  const reads = new Int32Array(nodes.length)
  const overwritten = new Uint8Array(nodes.length)
  for (const id of [output, ...Object.values(results)]) reads[id]++
  for (const { op, inputs } of nodes) {
    for (const input of inputs) reads[input]++
    if (op === 'withDiagonal') overwritten[inputs[0]] = 1
  }
  const isOutside = (frame: number): boolean => frames[frame].kind !== 'routine'
  return {
    isOverwritten: (id) => overwritten[id] === 1,
    isOwn(id, reader) {
      const { setup, frame, block } = nodes[id]
      const isNear = frame === reader.frame || (isOutside(frame) && isOutside(reader.frame))
      return reads[id] === 1 && !setup && block === reader.block && isNear
    },
  }
}

/**
 * The program's nodes, where they were. Those that a fused call has taken in are left with no reader.
 * Only `dropsCopies` changes the FLOPs.
 */
export function fuse(program: Program, dropsCopies: boolean): Call[] {
  const uses = usesIn(program)
  const calls: Call[] = [...program.nodes]
  const asEinsum = productFuser(program.nodes, uses)
  program.nodes.forEach((node, id) => {
    if (node.setup) return
    const isJoin = dropsCopies && (node.op === 'concatenate' || node.op === 'reshape')
    const fused = isIndexing(node)
      ? asIndex(node, calls, uses)
      : isJoin
        ? asJoin(node, calls, uses)
        : asEinsum(id)
    if (fused) calls[id] = fused
  })
  return calls
}
