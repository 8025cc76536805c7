/** A stretch is a run of nodes between host operations. Each becomes one onnxruntime session. */
import { Tensor } from 'onnxruntime-node'
import { bytesOf, sizeOf, type Node, type NodeId } from '#shared/array/program'
import { UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import { BAD_INDEX, NumericalError, type Data } from '../backend'
import { workOf, type Schedule } from '../plan/schedule'
import type { Step } from '../plan/steps'
import { BORDER_TYPES, Builder } from './builder'
import type { Pool } from './pool'
import { fusesWithRelu } from './products'
import { needsHost, reluOperand } from './rules'
import { openSession, runInPlace, stopAfter } from './session'

/** Long stretches are cut too, to report progress, and since loading a graph takes more than linear time. */
const MAX_WORK = 2.5e11
const MAX_NODES = 300
const LARGE_BYTES = 2 ** 16

/** Host operations stand alone, and wait until their result is needed, so that several share one break. */
export function partition({ nodes, order }: Schedule): (NodeId | NodeId[])[] {
  const parts: (NodeId | NodeId[])[] = []
  const stretch = new Set<NodeId>()
  const waiting = new Set<NodeId>()
  let work = 0
  const close = (): void => {
    if (stretch.size > 0) parts.push([...stretch])
    parts.push(...waiting)
    stretch.clear()
    waiting.clear()
    work = 0
  }
  for (const id of order) {
    const { inputs } = nodes[id]
    const isBlocked = inputs.some((input) => waiting.has(input))
    if (!needsHost(nodes[id])) {
      if (isBlocked || work > MAX_WORK || stretch.size >= MAX_NODES) close()
      stretch.add(id)
      work += workOf(nodes, id)
    } else if (isBlocked || inputs.some((input) => stretch.has(input))) waiting.add(id)
    else parts.push(id)
  }
  close()
  return parts
}

/**
 * onnxruntime computes a node only when it walks back to it from one that nothing reads, taking the last of
 * those first. Left alone it would hold every layer's activations at once; idle readers keep it to our order.
 */
function keepOrder(order: readonly NodeId[], builder: Builder): void {
  const { nodes, isPrivate } = builder
  const isLarge = (id: NodeId): boolean => bytesOf(nodes[id]) >= LARGE_BYTES
  const large = order.filter((id) => isLarge(id) || nodes[id].inputs.some(isLarge))
  // Each reader slows the loading, so a node gets none where the next one calls for it or its delay frees as much.
  const canWait = (id: NodeId): boolean =>
    isPrivate(id) && isLarge(id) && !nodes[id].inputs.some((input) => isLarge(input) && isPrivate(input))
  const pinned = large.filter((id, at) => !canWait(id) && !nodes[large[at + 1]]?.inputs.includes(id))
  for (const id of pinned.reverse()) builder.add('Size', [builder.valueOf(id)])
}

/** Electron's allocator ends the process, with no exception, when onnxruntime asks for this much. */
const FATAL_BYTES = 2 ** 30

function refuseHugeArrays(nodes: readonly Node[]): void {
  const huge = nodes.find((node) => bytesOf(node) >= FATAL_BYTES)
  if (!huge) return
  throw new UserError(
    `Block "${huge.block}" needs one array of ${formatBytes(bytesOf(huge))}, more than the desktop app can hold. ` +
      'Make it smaller, or run it from the command line.',
  )
}

export async function compileStretch(
  { nodes, wanted }: Schedule,
  readers: ReadonlyMap<NodeId, NodeId[]>,
  stretch: readonly NodeId[],
  { threads, pool }: { threads: number; pool: Pool },
): Promise<Step<Data> & { dispose(): Promise<void> }> {
  if (process.versions.electron) refuseHugeArrays(stretch.map((id) => nodes[id]))
  const inside = new Set(stretch)
  const leaving = new Set([
    ...wanted.filter((id) => inside.has(id)),
    ...stretch.filter((id) => readers.get(id)!.some((reader) => !inside.has(reader))),
  ])
  const isPrivate = (id: NodeId): boolean =>
    inside.has(id) && !leaving.has(id) && readers.get(id)!.length === 1
  const builder = new Builder(nodes, (id) => inside.has(id), isPrivate)
  const isFusedLater = (id: NodeId): boolean =>
    nodes[id].op === 'transpose' ||
    (fusesWithRelu(id, builder) && reluOperand(nodes[readers.get(id)![0]], nodes) === id)

  const written = stretch.filter((id) => !isFusedLater(id))
  for (const id of written) builder.valueOf(id)
  const outputs = new Map<string, NodeId>()
  for (const id of leaving) {
    const type = BORDER_TYPES[nodes[id].dtype]
    outputs.set(builder.graph.output(builder.cast(builder.valueOf(id), nodes[id].dtype, type), type), id)
  }
  stopAfter(builder.graph, [...outputs.keys()])
  keepOrder(written, builder)

  const session = await openSession(builder.graph, { threads, optimise: false })
  const { inputs } = builder
  return {
    computes: stretch,
    reads: [...inputs.values()],
    async run(values) {
      for (const id of outputs.values())
        values.set(id, pool.take(BORDER_TYPES[nodes[id].dtype], sizeOf(nodes[id].shape)))
      const tensors = (ids: Map<string, NodeId>): Record<string, Tensor> =>
        Object.fromEntries(
          [...ids].map(([name, id]) => [name, new Tensor(values.get(id) as Float32Array, nodes[id].shape)]),
        )
      await runInPlace(session, tensors(inputs), tensors(outputs)).catch((error: Error) => {
        throw error.message.includes('out of data bounds') ? new NumericalError(BAD_INDEX) : error
      })
    },
    dispose: () => session.release(),
  }
}
