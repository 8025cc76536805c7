/** The part of a program that is left to run, once what is cached has been cut away. */
import { rewrite } from '#shared/array/passes'
import { sizeOf, type Node, type NodeId, type Program } from '#shared/array/program'
import { price } from '#shared/meter/prices'

export interface Piece {
  /** Known values stand in it as nodes with no inputs. */
  program: Program
  /** Where each node of the whole program is in this one. */
  placeOf: Map<NodeId, NodeId>
  /** A rough time on one core, for choosing what to cache and what to do while the user waits. */
  seconds: number
  /** The block and layer at work when this share of the piece is done. */
  describe(fraction: number): string
}

const rough = { flopsPerSecond: 1e11, secondsPerNode: 5e-6, secondsPerWeight: 1e-8 }

/** The values worth caching: the small ones that a block, having finished, hands to another. */
export function bordersOf({ nodes, probes, output, width, depth }: Program): Set<NodeId> {
  const lastOfBlock = new Map(nodes.map(({ block }, id) => [block, id]))
  const handedOn = nodes.flatMap((node, id) =>
    node.inputs.filter(
      (input) => nodes[input].block !== node.block && lastOfBlock.get(nodes[input].block)! < id,
    ),
  )
  const isWorthKeeping = ({ op, dtype, shape, setup, parts }: Node): boolean =>
    op !== 'weights' && !setup && !parts && dtype.startsWith('float') && sizeOf(shape) <= 2 * width * depth
  return new Set([output, ...Object.values(probes), ...handedOn.filter((id) => isWorthKeeping(nodes[id]))])
}

export function cutPiece(
  whole: Program,
  needed: readonly boolean[],
  isKnown: (id: NodeId) => boolean,
): Piece {
  const placeOf = new Map<NodeId, NodeId>()
  const stages: { flops: number; block: string; layer: number }[] = []
  let [flops, layer, weights] = [0, 0, 0]
  const program = rewrite(
    { ...whole, nodes: whole.nodes.map((node) => ({ ...node })), frames: [], labels: [], probes: {} },
    (node, nodes, id) => {
      if (!needed[id]) return -1
      const { shape, dtype, block } = node
      const given = { op: 'full', attributes: { value: 0, shape, dtype }, inputs: [], setup: false }
      placeOf.set(id, nodes.push(isKnown(id) ? ({ ...node, ...given } as Node) : node) - 1)
      if (!isKnown(id)) {
        const inputs = whole.nodes[id].inputs.map((input) => whole.nodes[input])
        for (const input of inputs) if (input.op === 'weights') layer = input.attributes.layer
        if (node.op === 'weights') weights = whole.width ** 2 * whole.depth
        stages.push({ flops: (flops += price(node, inputs)), block, layer })
      }
      return placeOf.get(id)!
    },
  )
  return {
    program: { ...program, output: program.nodes.length - 1 },
    placeOf,
    seconds:
      flops / rough.flopsPerSecond + stages.length * rough.secondsPerNode + weights * rough.secondsPerWeight,
    describe: (fraction) => {
      const stage = stages.find((candidate) => candidate.flops >= fraction * flops) ?? stages.at(-1)!
      return `${stage.block}, layer ${stage.layer + 1}`
    },
  }
}
