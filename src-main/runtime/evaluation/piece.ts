/** The part of a program that is left to run, once what is cached has been cut away. */
import { withInputs } from '#shared/array/passes'
import {
  ARITHMETIC_OPS,
  COMPARISON_OPS,
  isSupplied,
  operandsOf,
  sizeOf,
  type Node,
  type NodeId,
  type Op,
  type Program,
} from '#shared/array/program'
import { sum } from '#shared/contest/statistics'
import { price } from '#shared/meter/prices'

export interface Piece {
  /** Each known value is an input of it, under the name that `cachedInput` gives its place. */
  program: Program
  /** Where each node of the whole program is in this one. */
  placeOf: Map<NodeId, NodeId>
  inputNames: ReadonlySet<string>
  /** A rough time on one core, for choosing what to cache and what to do while the user waits. */
  seconds: number
  /** Quicker to do on the spot than to send to a worker, and with the same result. */
  isSlight: boolean
  /** The block and layer at work when this share of the piece is done. */
  describe(fraction: number): string
}

const rough = { flopsPerSecond: 1e11, secondsPerNode: 5e-6, secondsPerWeight: 1e-8 }

/** IEEE 754 fixes every bit of their results. */
const exactOps = new Set<Op>([
  ...ARITHMETIC_OPS,
  ...COMPARISON_OPS,
  ...(['input', 'scalar', 'full', 'constant', 'negative', 'abs', 'square', 'sqrt', 'where', 'cast'] as const),
  ...(['slice', 'select', 'expand', 'reshape', 'concatenate', 'stack'] as const),
])
const slightElements = 500_000

/** The values worth caching: the small ones that a block, having finished, hands to another. */
export function bordersOf({ nodes, probes, output, width, depth }: Program): Set<NodeId> {
  const lastOfBlock = new Map(nodes.map(({ block }, id) => [block, id]))
  const handedOn = nodes.flatMap((node, id) =>
    node.inputs.filter(
      (input) => nodes[input].block !== node.block && lastOfBlock.get(nodes[input].block)! < id,
    ),
  )
  const isWorthKeeping = (node: Node): boolean =>
    !isSupplied(node) &&
    !node.setup &&
    !node.parts &&
    node.dtype.startsWith('float') &&
    sizeOf(node.shape) <= 2 * width * depth
  return new Set([output, ...Object.values(probes), ...handedOn.filter((id) => isWorthKeeping(nodes[id]))])
}

export const cachedInput = (place: NodeId): string => `cached ${place}`

export function cutPiece(
  whole: Program,
  needed: readonly boolean[],
  isKnown: (id: NodeId) => boolean,
): Piece {
  const nodes: Node[] = []
  const cached: Record<string, NodeId> = {}
  const placeOf = new Map<NodeId, NodeId>()
  const stages: { flops: number; block: string; layer: number }[] = []
  let [flops, layer, weights] = [0, 0, 0]
  whole.nodes.forEach((node, id) => {
    if (!needed[id]) return
    placeOf.set(id, nodes.length)
    if (isKnown(id)) cached[cachedInput(nodes.length)] = nodes.length
    nodes.push({ ...node, inputs: node.inputs.map((input) => placeOf.get(input)!) })
    if (isKnown(id)) return
    const operands = operandsOf(whole, node)
    for (const operand of operands) if (operand.op === 'weights') layer = operand.attributes.layer
    if (node.op === 'weights') weights = whole.width ** 2 * whole.depth
    stages.push({ flops: (flops += price(node, operands)), block: node.block, layer })
  })
  const bare = { ...whole, nodes, output: nodes.length - 1, frames: [], labels: [], probes: {}, results: {} }
  const program = withInputs(bare, cached)
  return {
    program,
    placeOf,
    inputNames: new Set(
      program.nodes.flatMap(({ op, attributes }) => (op === 'input' ? attributes.name : [])),
    ),
    seconds:
      flops / rough.flopsPerSecond + stages.length * rough.secondsPerNode + weights * rough.secondsPerWeight,
    isSlight:
      program.nodes.every(({ op }) => exactOps.has(op)) &&
      sum(nodes.map(({ shape }) => sizeOf(shape))) <= slightElements,
    describe: (fraction) => {
      const stage = stages.find((candidate) => candidate.flops >= fraction * flops) ?? stages.at(-1)!
      return `${stage.block}, layer ${stage.layer + 1}`
    },
  }
}
