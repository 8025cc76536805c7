/** Marks products with the number of Strassen-Winograd levels that suits the round's limits. */
import { ancestry } from '../array/passes'
import { operandsOf, type Node, type NodeId, type Program } from '../array/program'
import type { Round } from '../contest/rounds'
import { callsOf, price } from './prices'
import { graderSeconds } from './time'
import { isWithinArrayLimit, totalBytes, workspaceFor, workspacesOf } from './workspaces'

export interface StrassenOptions {
  /** The most that any product gets. */
  levels: number
  /** The FLOPs that each extra call must save. */
  callPrice: number
}

/** How much of the round's caps the estimates may fill, since all are estimates. */
export const SHARE_OF_CALLS = 2 / 3
const SHARE_OF_TIME = 3 / 4
const SHARE_OF_MEMORY = 1 / 2

interface Choice {
  levels: number
  flops: number
  calls: number
  seconds: number
}

function measure(program: Program, node: Node): Omit<Choice, 'levels'> {
  const operands = operandsOf(program, node)
  return {
    flops: price(node, operands),
    calls: callsOf(node, operands),
    seconds: graderSeconds(node, operands),
  }
}

const marked = (node: Node, levels: number): Node =>
  node.op === 'matmul' ? { ...node, attributes: levels ? { strassen: levels } : {} } : node

function choicesFor(program: Program, node: Node, most: number): Choice[] {
  const operands = operandsOf(program, node)
  const fits = (levels: number): boolean => levels === 0 || isWithinArrayLimit(workspaceFor(operands, levels))
  return Array.from({ length: most + 1 }, (_, levels) => levels)
    .filter(fits)
    .map((levels) => ({ levels, ...measure(program, marked(node, levels)) }))
}

/**
 * Marks the matrix products that `result` depends on. Each starts at its cheapest; then, while time or
 * calls exceed the round's caps, the one that loses least by it gives up levels. All lose the deepest
 * level if their buffers would take too much of the memory.
 */
export function markStrassen(
  program: Program,
  result: NodeId,
  options: StrassenOptions,
  round: Round,
): Program {
  const { nodes } = program
  const upstream = ancestry(nodes, [result])
  const products = new Map<NodeId, Choice[]>()
  const room = {
    calls: (SHARE_OF_CALLS * (round.residualLimitSeconds ?? Infinity)) / round.secondsPerCall,
    seconds: SHARE_OF_TIME * round.wallLimitSeconds,
  }
  nodes.forEach((node, id) => {
    if (node.setup) return
    const isPlainProduct =
      node.op === 'matmul' && !node.symmetric && node.inputs.every((input) => nodes[input].shape.length === 2)
    if (upstream[id] && isPlainProduct)
      return void products.set(id, choicesFor(program, node, options.levels))
    const { calls, seconds } = measure(program, node)
    room.calls -= calls
    room.seconds -= seconds
  })

  const callPrice = Math.max(options.callPrice, round.secondsPerCall * round.lambdaFlopsPerSecond)
  const cost = ({ flops, calls }: Choice): number => flops + callPrice * calls
  const plans = [...products].map(([id, choices]) => ({
    id,
    choices,
    chosen: choices.reduce((a, b) => (cost(b) < cost(a) ? b : a)),
  }))
  for (const limit of ['seconds', 'calls'] as const) {
    const cheapestRetreat = ({ choices, chosen }: (typeof plans)[number]): { to: Choice; loss: number } =>
      choices
        .slice(0, chosen.levels)
        .filter((to) => to[limit] < chosen[limit])
        .map((to) => ({ to, loss: (cost(to) - cost(chosen)) / (chosen[limit] - to[limit]) }))
        .reduce((a, b) => (b.loss < a.loss ? b : a), { to: chosen, loss: Infinity })
    const retreats = plans.map(cheapestRetreat)
    let excess = plans.reduce((total, { chosen }) => total + chosen[limit], -room[limit])
    while (excess > 0) {
      const next = retreats.reduce((best, { loss }, index) => (loss < retreats[best].loss ? index : best), 0)
      if ((retreats[next]?.loss ?? Infinity) === Infinity) break
      excess -= plans[next].chosen[limit] - retreats[next].to[limit]
      plans[next].chosen = retreats[next].to
      retreats[next] = cheapestRetreat(plans[next])
    }
  }
  const updated = [...nodes]
  for (const { id, chosen } of plans) updated[id] = marked(nodes[id], chosen.levels)
  const outcome = { ...program, nodes: updated }
  const isTooLarge =
    totalBytes(workspacesOf(outcome)) > SHARE_OF_MEMORY * (round.memoryLimitBytes ?? Infinity)
  return isTooLarge && options.levels > 0
    ? markStrassen(program, result, { ...options, levels: options.levels - 1 }, round)
    : outcome
}
