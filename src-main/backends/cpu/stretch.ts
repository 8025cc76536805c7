/** A stretch is a run of nodes between host operations. Each becomes one onnxruntime session. */
import { Tensor } from 'onnxruntime-node'
import { bytesOf, type NodeId } from '#shared/array/program'
import { BAD_INDEX, NumericalError, type Data } from '../backend'
import { workOf, type Schedule } from '../plan/schedule'
import type { Step } from '../plan/steps'
import { BORDER_TYPES, Builder } from './builder'
import { fusesWithRelu } from './products'
import { needsHost, reluOperand } from './rules'
import { openSession } from './session'

/** Long stretches are cut too, to report progress and to keep each graph quick to load. */
const MAX_WORK = 2.5e11
const MAX_NODES = 8000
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

export async function compileStretch(
  { nodes, wanted }: Schedule,
  readers: ReadonlyMap<NodeId, NodeId[]>,
  stretch: readonly NodeId[],
  threads: number,
): Promise<Step<Data> & { dispose(): Promise<void> }> {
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

  const pinned: string[] = []
  for (const id of stretch.filter((id) => !isFusedLater(id))) {
    const name = builder.valueOf(id)
    if ([id, ...nodes[id].inputs].some((array) => bytesOf(nodes[array]) >= LARGE_BYTES)) pinned.push(name)
  }
  const outputs = new Map<NodeId, string>()
  const declared = new Set<string>()
  for (const id of leaving) {
    const { dtype } = nodes[id]
    const name = builder.cast(builder.valueOf(id), dtype, BORDER_TYPES[dtype])
    if (!declared.has(name)) declared.add(builder.graph.output(name, BORDER_TYPES[dtype]))
    outputs.set(id, name)
  }
  // onnxruntime walks back from the nodes that nothing reads, last first, and left alone it would hold every
  // layer's activations at once. An idle reader for each large node makes it keep to our order.
  for (const name of pinned.reverse()) builder.add('Size', [name])

  const session = await openSession(builder.graph, { threads, optimise: false })
  const { inputs } = builder
  return {
    computes: stretch,
    reads: [...inputs.values()],
    async run(values) {
      const feeds: Record<string, Tensor> = {}
      inputs.forEach(
        (id, name) => (feeds[name] = new Tensor(values.get(id)! as Float32Array, nodes[id].shape)),
      )
      const results = await session.run(feeds).catch((error: Error) => {
        throw error.message.includes('out of data bounds') ? new NumericalError(BAD_INDEX) : error
      })
      outputs.forEach((name, id) => values.set(id, results[name].data as Data))
    },
    dispose: () => session.release(),
  }
}
