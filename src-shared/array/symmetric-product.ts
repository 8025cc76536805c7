/** A product whose result is symmetric, as plain operations that the Strassen pass can know again. */
import { cast, concatenate, matmul, slice, transpose } from './operations'
import type { Node, NodeId } from './program'
import { emit, type Tensor } from './trace'

/** Narrower strips save less arithmetic than their calls are worth. */
const STRIP_ROWS = 256

/** left' @ right, where that is symmetric, from strips that end at the diagonal. */
export function symmetricProduct(left: Tensor, right: Tensor): Tensor {
  const size = left.shape[1]
  const strips = Math.max(1, Math.round(size / STRIP_ROWS))
  const dtype = left.dtype === 'float32' && right.dtype === 'float32' ? 'float32' : 'float64'
  const [rows, columns] = [transpose(cast(left, dtype)), cast(right, dtype)]
  let done: Tensor | undefined
  for (let at = 1; at <= strips; at++) {
    const [start, stop] = [done?.shape[0] ?? 0, Math.round((size * at) / strips)]
    const [a, b] = [slice(rows, 0, start, stop), slice(columns, 1, 0, stop)]
    const strip: Tensor = at < strips ? matmul(a, b) : emit('matmul', [a, b], { isLastStrip: true })
    done = done ? concatenate([concatenate([done, transpose(slice(strip, 1, 0, start))], 1), strip]) : strip
  }
  return done!
}

/** If a node is the result of such a product: the two matrices that it multiplies, and its last strip. */
export function asSymmetricProduct(
  nodes: readonly Node[],
  id: NodeId,
): { operands: readonly NodeId[]; lastStrip: NodeId } | undefined {
  const { op, inputs, shape } = nodes[id]
  const lastStrip = op === 'concatenate' && inputs.length === 2 ? inputs[1] : id
  const strip = nodes[lastStrip]
  if (strip.op !== 'matmul' || !strip.attributes.isLastStrip || shape[0] !== shape[1]) return undefined
  if (lastStrip === id) return { operands: inputs, lastStrip }
  const [rows, right] = strip.inputs
  // A product of one strip is whole, and may be joined to anything.
  return strip.shape[0] < strip.shape[1] ? { operands: [nodes[rows].inputs[0], right], lastStrip } : undefined
}
