/** Marks each large product with the form of Strassen's method that suits the round's limits. */
import { LRUCache } from 'lru-cache'
import { ancestry } from '../array/passes'
import { operandsOf, type Node, type NodeId, type Program, type StrassenPlan } from '../array/program'
import type { Round } from '../contest/rounds'
import { sum } from '../contest/statistics'
import { fusedCall, type Call, type Script } from './call'
import { graderLimits } from './limits'
import { callsOf, price } from './prices'
import { candidateAt, withPlans, type Candidate } from './script'
import { layoutCalls, layoutKey, layoutsOf, leafSides, type Layout, type Product } from './strassen'
import { SECONDS_PER_CALL, secondsFor } from './time'
import { largestBufferBytes, productKey, workspaceCalls } from './workspaces'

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

/** What some calls take. */
interface Choice {
  flops: number
  calls: number
  seconds: number
  /** None for plain operations. */
  product?: Product
}

/** The products of one shape. They share a plan, which the export looks up by that shape. */
interface Kind {
  marked: NodeId[]
  /** The first is plain. Each is for one product. */
  choices: Choice[]
  chosen: Choice
  callPrice: number
}

function spending(program: Program, calls: Iterable<Call>, product?: Product): Choice {
  const total = { flops: 0, calls: 0, seconds: 0, product }
  for (const call of calls) {
    if (callsOf(call) === 0) continue
    const operands = operandsOf(program, call)
    const flops = price(call, operands)
    total.flops += flops
    total.calls += callsOf(call)
    total.seconds += secondsFor(call, flops)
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

function fits(product: Product, bytes: number): boolean {
  const sides = leafSides(product)
  // A result with a side of 1 could stay a view of its buffer.
  if (sides.includes(1) || (typeof product.leaves === 'number' && product.leaves > sides[0])) return false
  return largestBufferBytes(product) <= bytes
}

/** An edit leaves most shapes as they were, and the meter runs on each keystroke. */
const recentChoices = new LRUCache<string, Choice[]>({ max: 1000 })

function choicesFor(
  program: Program,
  node: Node,
  candidate: Candidate,
  levels: number,
  round: Round,
): Choice[] {
  const { sides, isSymmetric, operands } = candidate
  const { dtype, op } = node
  const bytes = Math.min(graderLimits.arrayBytes.warn, SHARE_OF_MEMORY * (round.memoryLimitBytes ?? Infinity))
  const key = `${productKey({ sides, dtype }, isSymmetric)} ${op} ${levels} ${bytes}`
  const choices =
    recentChoices.get(key) ??
    plansUpTo(levels, isSymmetric)
      .map(({ levels, leaves }): Product => ({ levels, leaves, sides, dtype }))
      .filter((product) => fits(product, bytes))
      .map((product) =>
        spending(program, [fusedCall(node, operands, { kind: 'strassen', product })], product),
      )
  recentChoices.set(key, choices)
  return choices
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
    const { sides, isSymmetric, marked } = candidate
    const work = plainWork(nodes, id, candidate)
    for (const part of work) taken.add(part)
    const key = productKey({ sides, dtype: node.dtype }, isSymmetric)
    if (kinds.get(key)?.marked.push(marked)) continue

    const callPrice = Math.max(options.callPrice, round.secondsPerCall * round.lambdaFlopsPerSecond)
    const plain = spending(program, work)
    // No plan takes fewer calls, or saves more.
    const couldPay = 0.75 * plain.flops > callPrice * (18 - plain.calls)
    const choices = couldPay ? choicesFor(program, node, candidate, options.levels, round) : []
    kinds.set(key, { marked: [marked], choices: [plain, ...choices], chosen: plain, callPrice })
  }
  return [...kinds.values()].filter(({ choices }) => choices.length > 1)
}

export const mostCalls = ({ residualLimitSeconds }: Round): number =>
  (SHARE * (residualLimitSeconds ?? Infinity)) / graderLimits.slowest.secondsPerCall

/** What Strassen's method may add to the plain program. */
type Room = Record<'seconds' | 'calls' | 'setupCalls', number>

function roomIn(script: Script, round: Round): Room {
  const [inSetup, forEach]: Call[][] = [[], []]
  for (const call of script.nodes) (call.setup ? inSetup : forEach).push(call)
  const [tables, { calls, seconds }] = [spending(script, inSetup), spending(script, forEach)]
  const { setupSeconds, importSeconds, slowest } = graderLimits
  return {
    seconds: (SHARE * round.wallLimitSeconds) / slowest.wallFactor - seconds,
    calls: mostCalls(round) - calls,
    setupCalls: (setupSeconds.planned - importSeconds - tables.seconds) / SECONDS_PER_CALL,
  }
}

const costOf = ({ callPrice }: Kind, { flops, calls }: Choice): number => flops + callPrice * calls

interface Limit {
  room: number
  taken(): number
  /** What a choice takes of it, for all the products of a kind. It may be a guess. */
  partOf(kind: Kind, choice: Choice): number
}

function runningLimit(kinds: readonly Kind[], key: 'seconds' | 'calls', room: number): Limit {
  const partOf: Limit['partOf'] = ({ marked, choices: [plain] }, choice) =>
    marked.length * (choice[key] - plain[key])
  return { room, partOf, taken: () => sum(kinds.map((kind) => partOf(kind, kind.chosen))) }
}

/** Shapes that share a view also share the calls that make it. */
function setupLimit(kinds: readonly Kind[], room: number): Limit {
  const chosen = (): Product[] => kinds.flatMap(({ chosen }) => chosen.product ?? [])
  const users = new Map<string, number>()
  for (const key of chosen().flatMap(layoutsOf).map(layoutKey)) users.set(key, (users.get(key) ?? 0) + 1)
  const shareOf = (layout: Layout): number => layoutCalls(layout) / (users.get(layoutKey(layout)) ?? 1)
  return {
    room,
    taken: () => workspaceCalls(chosen()),
    partOf: (_, { product }) => (product ? sum(layoutsOf(product).map(shareOf)) : 0),
  }
}

/** While a limit is passed, the kind that loses least by it takes a lighter plan, and no more of the `settled` limits. */
function keepWithin(kinds: readonly Kind[], limit: Limit, settled: readonly Limit[]): void {
  let excess = limit.taken() - limit.room
  if (excess <= 0) return
  const retreatOf = (kind: Kind): { to: Choice; freed: number; loss: number } => {
    const { chosen, choices } = kind
    const before = limit.partOf(kind, chosen)
    let best = { to: chosen, freed: 0, loss: Infinity }
    for (const to of choices) {
      const lost = costOf(kind, to) - costOf(kind, chosen)
      if (lost >= best.loss * before || settled.some(({ partOf }) => partOf(kind, to) > partOf(kind, chosen)))
        continue
      const freed = before - limit.partOf(kind, to)
      if (freed > 0 && lost / freed < best.loss) best = { to, freed, loss: lost / freed }
    }
    return best
  }
  const retreats = kinds.map(retreatOf)
  while (excess > 0) {
    const next = retreats.reduce((best, { loss }, at) => (loss < retreats[best].loss ? at : best), 0)
    if (retreats[next].loss === Infinity) return
    kinds[next].chosen = retreats[next].to
    excess -= retreats[next].freed
    retreats[next] = retreatOf(kinds[next])
    if (excess <= 0) excess = limit.taken() - limit.room
  }
}

function choose(kinds: readonly Kind[], room: Room): Map<NodeId, StrassenPlan> {
  for (const kind of kinds)
    kind.chosen = kind.choices.reduce((a, b) => (costOf(kind, b) < costOf(kind, a) ? b : a))
  const [seconds, calls] = [
    runningLimit(kinds, 'seconds', room.seconds),
    runningLimit(kinds, 'calls', room.calls),
  ]
  keepWithin(kinds, seconds, [])
  keepWithin(kinds, calls, [seconds])
  keepWithin(kinds, setupLimit(kinds, room.setupCalls), [seconds, calls])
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
