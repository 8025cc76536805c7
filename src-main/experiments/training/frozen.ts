/** The values that no trained parameter and no draw reaches. They are computed once for each MLP, and kept on disk. */
import { hash } from 'node:crypto'
import { ancestry } from '#shared/array/passes'
import { ELEMENTWISE_OPS, VIEW_OPS, bytesOf, sizeOf, type NodeId, type Program } from '#shared/array/program'
import { sum } from '#shared/contest/statistics'
import { suppliedIn } from '#shared/meter/measured'
import { workOf } from '../../backends/plan/schedule'
import { hashNodes, type NodeHashes } from '../../runtime/evaluation/hashes'
import { numerics } from '../../runtime/numerics'

export interface Frozen {
  design: { program: Program; hashes: NodeHashes }
  nodes: NodeId[]
  /** Equal where the values are, whatever is trained on them. */
  key: string
  /** For one MLP. */
  bytes: number
}

export const frozenInput = (place: number): string => `frozen ${place}`
export const weightsInput = (layer: number): string => `weights ${layer}`

/** Keeping less of a step's work than this is not worth the disk, and keeps the steps off the cluster. */
const leastShare = 0.3
/** Reading a byte takes about as long as this many FLOPs of a product. */
const workPerByte = 100

/** In FLOPs of a product. */
export function workFor({ nodes }: Program, wanted: readonly NodeId[]): number {
  const isNeeded = ancestry(nodes, wanted)
  return sum(
    nodes.map(({ op, setup }, id) => (isNeeded[id] && !setup && !VIEW_OPS.has(op) ? workOf(nodes, id) : 0)),
  )
}

function frontierOf(program: Program, varying: readonly string[], { random }: NodeHashes): NodeId[] {
  const { nodes, width } = program
  const [isLive, isCheap]: boolean[][] = [[], []]
  const isLarge = (id: NodeId): boolean => sizeOf(nodes[id].shape) >= width ** 2
  nodes.forEach((node, id) => {
    const { op, inputs } = node
    const isVarying = node.op === 'input' && varying.includes(node.attributes.name)
    isLive.push(isVarying || random[id] || inputs.some((input) => isLive[input]))
    // Such as the squares of the weights, which are made faster than they are read.
    const isByEntry = ELEMENTWISE_OPS.has(op) || VIEW_OPS.has(op)
    const isOfWeights = inputs.some((input) => isCheap[input] && !nodes[input].setup)
    const followsWeights =
      isByEntry && isOfWeights && inputs.every((input) => isCheap[input] || !isLarge(input))
    isCheap.push(op === 'weights' || node.setup || followsWeights)
  })
  const isRedone = (id: NodeId): boolean => isLive[id] || isCheap[id] || nodes[id].parts !== undefined
  const isRead = ancestry(nodes, [program.output, ...Object.values(program.results)], (id) => !isRedone(id))
  return [...nodes.keys()].filter((id) => isRead[id] && !isRedone(id))
}

/** `varying` names the inputs that change from step to step. */
export function frozenIn(program: Program, varying: readonly string[]): Frozen | undefined {
  const hashes = hashNodes(program)
  const frontier = frontierOf(program, varying, hashes)
  const bytesIn = (ids: readonly NodeId[]): number => sum(ids.map((id) => bytesOf(program.nodes[id])))
  const saved = workFor(program, frontier) - workPerByte * bytesIn(frontier)
  const isWorthIt = saved > leastShare * workFor(program, [program.output])
  // A step cannot run a Python estimator.
  if (!isWorthIt && suppliedIn(program).length === 0) return undefined
  const nodes = frontier.sort((a, b) => (hashes.digests[a] < hashes.digests[b] ? -1 : 1))
  const key = hash('sha1', [numerics().values, ...nodes.map((id) => hashes.digests[id])].join())
  return { design: { program, hashes }, nodes, key, bytes: bytesIn(nodes) }
}
