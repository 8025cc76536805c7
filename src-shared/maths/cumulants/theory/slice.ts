/**
 * Stage 3: the slice b = sum of J' @ leg. The sum is nested like Horner's rule over the newest sources' layers,
 * because its partial sums answer the queries of the optional terms, which then cost no product of their own.
 */
import { add, concatenate, formula, matmul, routine, transpose, type Tensor } from '../../../array'
import { anyWithin, first, padded, piecesWith, present, within } from '../../spans'
import { KINDS, factoredRows, type Moved, type Sources, type WithRepair } from './sources'

/** A layer as the sources found it, before its gate. */
export interface Snapshot extends Partial<Moved> {
  W: Tensor
  live: number
  /** The gate of each live neuron. The current layer has none yet. */
  d?: Tensor
}

/** A nested source's turn. A term may change any of its arrays. */
export interface Query {
  /** The layer of its birth. */
  born: number
  /** kappa3(h_a, z_j, z_j) from the older sources, for each live neuron a of that layer. */
  inherited: Tensor
  /** What multiplies its own legs. */
  JP: Tensor
  JU: Tensor
}

interface SliceInput {
  sources: Sources
  /** Every layer up to the current one. */
  history: readonly Snapshot[]
  /** With a column for each row of the slice. */
  J: WithRepair
  /** The earliest source that is nested. */
  nestFrom: number
  answer: (query: Query) => Query
}

const readThirdCumulant = routine(
  'readThirdCumulant',
  'Sums the carried matrices into the third cumulant of each pair of neurons, which the ReLU needs.',
  ({ left, right }: { left: Tensor; right: Tensor }) => matmul(left, right),
)

const contract = (left: readonly Tensor[], right: readonly Tensor[], live: number): Tensor =>
  readThirdCumulant({
    left: transpose(concatenate(left.map((block) => first(block, live, 1)))),
    right: concatenate(right),
  })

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

/** The slice's rows, in the live columns. */
export function nestedSlice(input: SliceInput): Tensor {
  const { sources, history, J, nestFrom, answer } = input
  const { list } = sources
  const repairs = present(
    list.map(({ repair, rows }) => repair && matmul(transpose(repair.A), within(J.R, rows))),
  )
  let partial = nestFrom > 0 ? oldestTerms(input, repairs) : undefined
  for (let born = nestFrom; born < list.length; born++) {
    const source = list[born]
    const own = (x: Tensor): Tensor => within(x, source.rows)
    const [{ d, live }, next] = [history[born], history[born + 1]]
    const asked = { born, JP: own(J.P), JU: own(J.U) }
    const { inherited, JP, JU } = partial
      ? answer({ ...asked, inherited: formula('d↓ * partial', { d, partial }) })
      : { ...asked, inherited: undefined }
    const throughGate = inherited
      ? piecesWith(inherited, source.hubs.start, add(within(inherited, source.hubs), JP))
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
  return transpose(partial!)
}
