/**
 * Step 3: the slice b = sum of J' @ leg. The sum is nested like Horner's rule over the newest sources' layers,
 * because its partial sums are the queries that block C needs, which then cost no product of their own.
 */
import {
  add,
  concatenate,
  formula,
  full,
  matmul,
  multiply,
  subtract,
  transpose,
  type Tensor,
} from '../../array'
import { bendTerms } from './bend-terms'
import type { Settings } from './settings'
import { KINDS, factoredRows, type Legs, type Moved, type Sources, type WithRepair } from './sources'
import { anyWithin, first, lengthOf, padded, piecesWith, present, within, type Span } from './spans'

/** A layer as the sources found it, before its gate. */
export interface Snapshot extends Partial<Moved> {
  W: Tensor
  live: number
  /** The gate of each live neuron. The current layer has none yet. */
  d?: Tensor
}

interface SliceInput {
  sources: Sources
  /** Every layer up to the current one. */
  history: readonly Snapshot[]
  /** In the current layer's `rows` columns. */
  J: WithRepair
  legs: Legs
  rows: Span
  /** The earliest source that is nested, and whether those from it on are bent. */
  nestFrom: number
  isBent: boolean
  /** The last layer has no covariance to fold anything into. */
  isLast: boolean
  /** Block E's term, to take from the newest source's inherited cumulant. */
  Fd?: Tensor
  theta: Tensor
  settings: Settings
}

const contract = (left: readonly Tensor[], right: readonly Tensor[], live: number): Tensor =>
  matmul(transpose(concatenate(left.map((block) => first(block, live, 1)))), concatenate(right))

/** kappa3(z_a, z_j, z_j) between layer `nestFrom` and the current one, from all sources born before it. */
function oldestTerms({ sources, history, J, nestFrom }: SliceInput, repairs: readonly Tensor[]): Tensor {
  const { legs, B, basis, live } = history[nestFrom]
  const { rows, repair } = sources.list[nestFrom - 1]
  const left = repair ? [first(B!, repair.rows.stop)] : []
  const right = repairs.slice(0, nestFrom)
  const [coefficients, factoredJ]: Tensor[][] = [[], []]
  for (const kind of KINDS.filter((kind) => J[kind])) {
    const dense = { start: factoredRows(sources, kind), stop: rows.stop }
    left.push(...present([anyWithin(legs![kind]!, dense)]))
    right.push(...present([anyWithin(J[kind]!, dense)]))
    if (dense.start === 0) continue
    coefficients.push(sources.factored[kind]!)
    factoredJ.push(first(J[kind]!, dense.start))
  }
  if (coefficients.length > 0) {
    left.push(basis!)
    right.push(contract(coefficients, factoredJ, basis!.shape[0]))
  }
  return contract(left, right, live)
}

/** The slice's `rows`, in the live columns, and block C's part of z4. */
export function nestedSlice(input: SliceInput): { b: Tensor; dq: Tensor | 0 } {
  const { sources, history, J, legs, rows, nestFrom, isBent, Fd, settings } = input
  const { list } = sources
  const n = history[0].W.shape[0]
  const repairs = present(
    list.map(({ repair, rows }) => repair && matmul(transpose(repair.A), within(J.R, rows))),
  )
  const fold = multiply(input.theta, 3 * settings.gains.bendFold)
  let partial = nestFrom > 0 ? oldestTerms(input, repairs) : undefined
  let dq: Tensor | 0 = 0
  for (let born = nestFrom; born < list.length; born++) {
    const source = list[born]
    const own = (x: Tensor): Tensor => within(x, source.rows)
    const [{ d, live }, next] = [history[born], history[born + 1]]
    const isNewest = born === list.length - 1
    let [JP, JU] = [own(J.P), own(J.U)]
    let gated = partial && formula('d↓ * partial', { d, partial })
    if (gated && Fd && isNewest) gated = subtract(gated, Fd)
    if (gated && isBent) {
      const terms = bendTerms({
        ...source.bend!,
        reach: within(source.bend!.reach, rows, 1),
        inherited: within(gated, source.hubs),
        ...{ P: own(legs.P), U: own(legs.U), fold, N: n + 4, isComplete: settings.completeBend },
        // One layer after its birth, every neuron has a row of P, hub or not.
        weight: isNewest ? full([lengthOf(source.hubs)], n / lengthOf(source.hubs)) : source.weight,
      })
      dq = add(dq, terms.dq)
      if (!input.isLast) [JP, JU] = [add(JP, terms.fP), add(JU, terms.fU)]
    }
    const throughGate = gated
      ? piecesWith(gated, source.hubs.start, add(within(gated, source.hubs), JP))
      : [padded(JP, live, source.hubs.start)]
    const { U, X } = next.legs!
    partial = contract(
      present([
        first(next.W, live),
        own(U),
        X && own(X),
        source.repair && within(next.B!, source.repair.rows),
      ]),
      present([...throughGate, JU, J.X && own(J.X), repairs[born]]),
      next.live,
    )
  }
  return { b: transpose(partial!), dq: dq && multiply(dq, 12 * settings.gains.bend) }
}
