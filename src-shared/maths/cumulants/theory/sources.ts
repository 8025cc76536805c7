/**
 * Stage 2: the third cumulant, as a sum of sources. One is born at each ReLU, and stands for the sum over its
 * hubs of e Sym(P, U, U) + Sym6(P, U, X) / 2 + Sym(P, P, R) + beta P⊗P⊗P, with the thin repair R = A @ B.
 * A leg has a row for each hub of every source, oldest first. The shortcuts may leave out X and R.
 */
import {
  add,
  concatenate,
  equations,
  formula,
  matmul,
  multiply,
  routine,
  slice,
  stack,
  type Tensor,
} from '../../../array'
import { timesTogether } from '../products'
import { addToRows, first, lengthOf, maskOf, padded, present, within, type Span } from '../../spans'

export interface Legs {
  P: Tensor
  U: Tensor
  X?: Tensor
}
export type Kind = keyof Legs
export const KINDS: readonly Kind[] = ['P', 'U', 'X']

/** One array for each leg and for the repair. */
export type WithRepair = Legs & { R: Tensor }
export type WrittenOut = Legs & { R?: Tensor }

export interface Source {
  /** Its hubs among the neurons of its own layer, and its rows in a leg. */
  hubs: Span
  rows: Span
  /** Its factor of the repair, and its rows of the other factor, B. */
  repair?: { A: Tensor; rows: Span }
}

/** Between two layers. */
export interface Sources {
  list: readonly Source[]
  e: Tensor
  beta: Tensor
  /** What the next weights multiply. It lacks the newest P, which is the identity, and the factored rows. */
  carried: Partial<Legs> & { B?: Tensor; basis?: Tensor }
  /** A leg's oldest rows, as coefficients of the shared basis. */
  factored: Partial<Legs>
}

export interface Moved {
  legs: Legs
  B?: Tensor
  basis?: Tensor
}

export type MovedSources = Sources & Moved

export const factoredRows = ({ factored }: Pick<Sources, 'factored'>, kind: Kind): number =>
  factored[kind]?.shape[0] ?? 0

/** The rows of some sources that follow one another. */
export const spanOf = (list: readonly Source[]): Span => ({
  start: list[0].rows.start,
  stop: list.at(-1)!.rows.stop,
})

/** [sources][their hubs]: 1 where the hub is the source's. */
export function membership(list: readonly Source[]): Tensor {
  const all = spanOf(list)
  return stack(
    list.map(({ rows: { start, stop } }) =>
      maskOf({ start: start - all.start, stop: stop - all.start }, lengthOf(all)),
    ),
  )
}

/** A record with the same kinds of leg as `legs`. */
export function eachLeg<Result>(legs: Legs, make: (kind: Kind) => Result): { [K in keyof Legs]: Result } {
  return { P: make('P'), U: make('U'), ...(legs.X && { X: make('X') }) }
}

export const writeOutLegs = routine(
  'writeOutLegs',
  "The third cumulant's factors as whole legs, from the rows held in the shared basis, the younger rows, and the newest P, which is rows of W.",
  ({ carried, factored, newestP }: Pick<Sources, 'carried' | 'factored'> & { newestP: Tensor }): Moved => {
    const { B, basis, ...young } = carried
    const old = factored.U || factored.P ? timesTogether(factored, basis!) : {}
    const whole = (kind: Kind): Tensor =>
      concatenate(present([old[kind], young[kind], kind === 'P' ? newestP : undefined]))
    return { legs: eachLeg(young as Legs, whole), B, basis }
  },
)

export const writeOutRepair = (list: readonly Source[], B: Tensor): Tensor =>
  concatenate(list.map(({ repair }) => matmul(repair!.A, within(B, repair!.rows))))

export const readSources = routine(
  'readSources',
  `Reads each neuron's third cumulant from its factors, the legs. K holds what multiplies each leg in
the slice b = sum of K' @ leg. The slice's diagonal z3 and its column sums rt do not need that product.`,
  ({ e, beta, ...legs }: WrittenOut & { e: Tensor; beta: Tensor }) => {
    const { KP, KU, PU, PP, z3 } = equations(
      { ...legs, e, beta },
      {
        PP: 'P^2',
        PU: 'P * U',
        cube: '(beta / 3)↓ * PP',
        repair: '(has(R) ? P * R : 0) + cube',
        others: '(has(X) ? U * (e↓ * U + X) : e↓ * U^2) + repair',
        z3: '3 * cs(P * others)',
        KP: 'others + repair + cube',
        KU: '(2 * e)↓ * PU + (has(X) ? P * X : 0)',
      },
    )
    const K: WithRepair = { P: KP, U: KU, ...(legs.X && { X: PU }), R: PP }
    return { K, z3, rt: sumOverLegs(legs, (kind) => formula('rs(K) @ leg', { K: K[kind], leg: legs[kind] })) }
  },
)

export function sumOverLegs(legs: WrittenOut, term: (kind: keyof WithRepair) => Tensor): Tensor {
  return (Object.keys(legs) as (keyof WithRepair)[]).map(term).reduce((a, b) => add(a, b))
}

export interface Newborn {
  hubs: Span
  U: Tensor
  X?: Tensor
  repair?: { A: Tensor; B: Tensor }
  e: Tensor
  beta: Tensor
}

/** Gates the older sources by d, whose length is the number of live neurons, and adds the newborn. */
export function withNewborn(older: MovedSources | undefined, born: Newborn, d: Tensor): Sources {
  const live = (x: Tensor): Tensor => first(x, d.shape[0], 1)
  const grown = (old: Tensor | undefined, young?: Tensor): Tensor | undefined =>
    old || young ? concatenate(present([old && multiply(live(old), d), young && live(young)])) : undefined
  const dense = (kind: Kind): Tensor | undefined => {
    const leg = older?.legs[kind]
    return leg && slice(leg, 0, factoredRows(older, kind))
  }
  const after = (span: Span | undefined, { shape }: Tensor): Span => ({
    start: span?.stop ?? 0,
    stop: (span?.stop ?? 0) + shape[0],
  })
  const newest = older?.list.at(-1)
  const repair = born.repair && { A: born.repair.A, rows: after(newest?.repair?.rows, born.repair.B) }
  return {
    list: [...(older?.list ?? []), { hubs: born.hubs, rows: after(newest?.rows, born.U), repair }],
    e: concatenate(present([older?.e, born.e])),
    beta: concatenate(present([older?.beta, born.beta])),
    carried: {
      P: grown(dense('P')),
      U: grown(dense('U'), born.U),
      X: grown(dense('X'), born.X),
      B: grown(older?.B, born.repair?.B),
      basis: grown(older?.basis),
    },
    factored: older?.factored ?? {},
  }
}

/** A block to add to U, with its corner in the whole leg. It lies past the factored rows. */
export interface Feed {
  fed: Tensor
  row: number
  column: number
}

export function withFeed(sources: Sources, { fed, row, column }: Feed): Sources {
  const U = sources.carried.U!
  const wide = padded(fed, U.shape[1], column, 1)
  return {
    ...sources,
    carried: { ...sources.carried, U: addToRows(U, row - factoredRows(sources, 'U'), wide) },
  }
}
