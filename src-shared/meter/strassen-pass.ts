/** Marks each large product with the form of Strassen's method that suits the round's limits. */
import { ancestry } from '../array/passes'
import { operandsOf, type Node, type NodeId, type Program, type StrassenPlan } from '../array/program'
import type { Round } from '../contest/rounds'
import { fusedCall, type Call, type Script } from './call'
import { graderLimits } from './limits'
import { callsOf, price } from './prices'
import { candidateAt, withPlans, type Candidate } from './script'
import { layoutCalls, layoutKey, layoutsOf, leafSides, type Product } from './strassen'
import { SECONDS_PER_CALL, graderSeconds } from './time'
import { bufferBytes, buffersFor, productKey, workspaceCalls } from './workspaces'

export interface StrassenOptions {
  /** The most that any product gets. */
  levels: number
  /** The FLOPs that each extra call must save. */
  callPrice: number
}

/** The share of each limit that may be filled, on the grader's worst day. */
const SHARE = 0.9
/** For one buffer. There are three, and a fourth of half the size. */
const SHARE_OF_MEMORY = 1 / 7

const STRIPS = [2, 3, 4, 6, 8, 12, 16]

interface Spending {
  flops: number
  calls: number
  seconds: number
}

interface Choice extends Spending {
  /** None for the plain operations. */
  product?: Product
  /** Its part of the calls that make its views, which other shapes may share. */
  setupCalls: number
}

/** The products of one shape. They share a plan, which the export looks up by that shape. */
interface Kind {
  marked: NodeId[]
  /** The first is plain. Each is for one product. */
  choices: Choice[]
  chosen: Choice
  callPrice: number
}

function spending(program: Program, calls: Iterable<Call>): Spending {
  const total = { flops: 0, calls: 0, seconds: 0 }
  for (const call of calls) {
    if (callsOf(call) === 0) continue
    const operands = operandsOf(program, call)
    total.flops += price(call, operands)
    total.calls += callsOf(call)
    total.seconds += graderSeconds(call, operands)
  }
  return total
}

/** The nodes between a product's operands and its result. Slices are left out, since they may share a call. */
function plainWork(nodes: readonly Node[], id: NodeId, { operands }: Candidate): Set<Node> {
  const work = new Set<Node>()
  const visit = (at: NodeId): void => {
    if (operands.includes(at) || nodes[at].op === 'slice' || work.has(nodes[at])) return
    work.add(nodes[at])
    nodes[at].inputs.forEach(visit)
  }
  visit(id)
  return work
}

function plansUpTo(most: number, isSymmetric: boolean): StrassenPlan[] {
  return Array.from({ length: most }, (_, at) => at + 1).flatMap((levels) => {
    const kinds = isSymmetric ? STRIPS : levels < most ? (['whole', 'halves'] as const) : (['whole'] as const)
    return kinds.map((leaves) => ({ levels, leaves }))
  })
}

function fits(product: Product, round: Round): boolean {
  const [rows, ...others] = leafSides(product)
  const room = Math.min(graderLimits.arrayBytes.warn, SHARE_OF_MEMORY * (round.memoryLimitBytes ?? Infinity))
  // A result with a side of 1 could stay a view of its buffer.
  const hasRoomToCut =
    Math.min(rows, ...others) > 1 && (typeof product.leaves !== 'number' || product.leaves <= rows)
  return hasRoomToCut && buffersFor([product]).every((buffer) => bufferBytes(buffer) <= room)
}

function kindsIn(program: Program, requests: ReadonlyMap<NodeId, StrassenOptions>, round: Round): Kind[] {
  const { nodes } = program
  const reaches = [...requests].map(([result, options]) => ({ reached: ancestry(nodes, [result]), options }))
  const kinds = new Map<string, Kind>()
  const taken = new Set<Node>()
  // Backwards, so that a symmetric product is met before its strips.
  for (let id = nodes.length - 1; id >= 0; id--) {
    const [node, candidate] = [nodes[id], candidateAt(nodes, id)]
    const options = candidate && !taken.has(node) && reaches.findLast(({ reached }) => reached[id])?.options
    if (!options) continue
    const { sides, isSymmetric, operands, marked } = candidate
    const shape = { sides, dtype: node.dtype }
    const work = plainWork(nodes, id, candidate)
    for (const part of work) taken.add(part)
    const key = productKey(shape, isSymmetric)
    if (kinds.get(key)?.marked.push(marked)) continue

    const callPrice = Math.max(options.callPrice, round.secondsPerCall * round.lambdaFlopsPerSecond)
    const plain = { ...spending(program, work), setupCalls: 0 }
    // No plan takes fewer calls, or saves more.
    const couldPay = 0.75 * plain.flops > callPrice * (18 - plain.calls)
    const choices = (couldPay ? plansUpTo(options.levels, isSymmetric) : [])
      .map((plan) => ({ ...plan, ...shape }))
      .filter((product) => fits(product, round))
      .map((product): Choice => ({
        ...spending(program, [fusedCall(node, operands, { kind: 'strassen', product })]),
        product,
        setupCalls: 0,
      }))
    kinds.set(key, { marked: [marked], choices: [plain, ...choices], chosen: plain, callPrice })
  }
  return [...kinds.values()].filter(({ choices }) => choices.length > 1)
}

function shareSetup(kinds: readonly Kind[]): void {
  const users = new Map<string, number>()
  for (const { chosen } of kinds)
    for (const key of chosen.product ? layoutsOf(chosen.product).map(layoutKey) : [])
      users.set(key, (users.get(key) ?? 0) + 1)
  for (const choice of kinds.flatMap(({ choices }) => choices))
    for (const layout of choice.product ? layoutsOf(choice.product) : [])
      choice.setupCalls += layoutCalls(layout) / (users.get(layoutKey(layout)) ?? 1)
}

const LIMITS = ['seconds', 'calls', 'setupCalls'] as const
type Limit = (typeof LIMITS)[number]

export const mostCalls = ({ residualLimitSeconds }: Round): number =>
  (SHARE * (residualLimitSeconds ?? Infinity)) / graderLimits.slowest.secondsPerCall

/** What Strassen's method may add to the plain program. */
function roomIn(script: Script, round: Round): Record<Limit, number> {
  const [tables, { calls, seconds }] = [true, false].map((isSetup) =>
    spending(
      script,
      script.nodes.filter(({ setup }) => setup === isSetup),
    ),
  )
  const { setupSeconds, importSeconds, slowest } = graderLimits
  return {
    seconds: (SHARE * round.wallLimitSeconds) / slowest.wallFactor - seconds,
    calls: mostCalls(round) - calls,
    setupCalls: (setupSeconds.planned - importSeconds - tables.seconds) / SECONDS_PER_CALL,
  }
}

const costOf = ({ callPrice }: Kind, { flops, calls }: Choice): number => flops + callPrice * calls

function added(kinds: readonly Kind[], limit: Limit): number {
  if (limit === 'setupCalls') return workspaceCalls(kinds.flatMap(({ chosen }) => chosen.product ?? []))
  return kinds.reduce(
    (total, { marked, chosen, choices }) => total + marked.length * (chosen[limit] - choices[0][limit]),
    0,
  )
}

/** The choice that loses least for what it frees of a limit, and takes no more of those before it. */
function retreatOf(kind: Kind, limit: Limit): { kind: Kind; to: Choice; loss: number } {
  const { chosen, choices, marked } = kind
  const settled = LIMITS.slice(0, LIMITS.indexOf(limit))
  // Views are made once, however many products use them.
  const weight = limit === 'setupCalls' ? marked.length : 1
  return choices
    .filter((to) => to[limit] < chosen[limit] && settled.every((other) => to[other] <= chosen[other]))
    .map((to) => ({
      kind,
      to,
      loss: (weight * (costOf(kind, to) - costOf(kind, chosen))) / (chosen[limit] - to[limit]),
    }))
    .reduce((a, b) => (b.loss < a.loss ? b : a), { kind, to: chosen, loss: Infinity })
}

/** Each shape starts at its cheapest plan. While a limit is passed, the one that loses least by it takes a lighter one. */
function choose(kinds: readonly Kind[], room: Record<Limit, number>): Map<NodeId, StrassenPlan> {
  for (const kind of kinds)
    kind.chosen = kind.choices.reduce((a, b) => (costOf(kind, b) < costOf(kind, a) ? b : a))
  for (const limit of LIMITS) {
    let excess = added(kinds, limit) - room[limit]
    if (excess <= 0) continue
    if (limit === 'setupCalls') shareSetup(kinds)
    const retreats = kinds.map((kind) => retreatOf(kind, limit))
    const cheapest = (): number =>
      retreats.reduce((best, { loss }, at) => (loss < retreats[best].loss ? at : best), 0)
    for (let next = cheapest(); excess > 0 && retreats[next].loss < Infinity; next = cheapest()) {
      const { kind, to } = retreats[next]
      excess -= (limit === 'setupCalls' ? 1 : kind.marked.length) * (kind.chosen[limit] - to[limit])
      kind.chosen = to
      retreats[next] = retreatOf(kind, limit)
      if (excess <= 0) excess = added(kinds, limit) - room[limit]
    }
  }
  const plans = new Map<NodeId, StrassenPlan>()
  for (const { marked, chosen } of kinds) {
    const { levels, leaves } = chosen.product ?? {}
    if (levels && leaves) for (const id of marked) plans.set(id, { levels, leaves })
  }
  return plans
}

/** Marks the products that each of these results depends on. */
export function markStrassen(
  program: Program,
  requests: ReadonlyMap<NodeId, StrassenOptions>,
  round: Round,
): Program {
  const kinds = requests.size > 0 ? kindsIn(program, requests, round) : []
  return kinds.length > 0 ? withPlans(program, (plain) => choose(kinds, roomIn(plain, round))) : program
}
