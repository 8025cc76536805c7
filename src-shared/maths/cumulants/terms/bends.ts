/**
 * Bend terms: the fourth cumulant that a ReLU creates when it bends a third cumulant that reaches it.
 */
import {
  add,
  concatenate,
  equations,
  formula,
  full,
  matmul,
  multiply,
  routine,
  stack,
  type Tensor,
  type Value,
} from '../../../array'
import { first, lengthOf, spread, within, type Span } from '../../spans'
import type { Settings } from '../settings'
import type { Linear } from '../state'
import { lowRank } from '../theory/low-rank'
import type { Feed } from '../theory/sources'
import type { Term } from './term'

interface Birth {
  /** The sources' slice, without the star. */
  b0: Tensor
  /** Vectors near that slice's leading rows. */
  guess: readonly Tensor[]
  G0: Tensor
  m: Tensor
  d: Tensor
  e: Tensor
  /** How much of P the leg U lacks, where it is the merged leg. */
  shift?: Tensor
  hubs: Span
  sweeps: number
}

/** Below this gate, dividing by it amplifies the errors of a query. */
const OPEN_GATE = 0.04

const bendRecord = routine(
  'bendRecord',
  `Bend terms: what a later layer needs of this one: the ReLU's derivatives at each hub, and a rank-4 stand-in for the
entries of the third cumulant that repeat an index, which the core accounts for. \`reach\` moves like a leg.`,
  ({ b0, guess, hubs, sweeps, shift, ...neurons }: Birth) => {
    const { A, B } = lowRank({ M: formula('off(b0)', { b0 }), guess: stack(guess), sweeps })
    const at = (x: Tensor): Tensor => within(x, hubs)
    const record = equations(
      { ...neurons, b0, A, B, hubs, at, spread, OPEN_GATE },
      {
        a: 'at(2 * (G0 - m * d))',
        repeated: 'at(d^2 * (diag(b0) - 3 * rs(A * B.T)))',
        left: 'at((2 * d)↓ * A)',
        leftSquared: 'spread(d^2 * A.T, hubs)',
        right: 'at(B.T)',
        reach: 'B * d',
        d: 'at(d)',
        e: 'at(e)',
        cv: 'e * d - a / 2',
        on: 'float32(d > OPEN_GATE)',
        ungate: 'd > 0 ? 1 / max(d, 1e-30) : 0',
      },
    )
    return { ...record, shift: shift && at(shift) }
  },
)
type BendRecord = ReturnType<typeof bendRecord>

const completion = routine(
  'completion',
  "The fold's share of the entries with three different indices, column by column, from their least-norm fit.",
  (input: { Q: Tensor; Y: Tensor; Z: Tensor }) =>
    equations(input, {
      nu: 'max(sqrt(cs(Y^2)), 1e-10)',
      y: 'Y / nu',
      o: '1 / (1 - cs(y^4) - 4 * y^2 + 6 * y^4)',
      r: 'o * Q / nu^2',
      c0: 'cs(o * y^2)',
      c1: 'cs(o * y^4) - 0.5',
      c2: 'cs(o * y^6) - 0.5',
      p0: 'cs(y * r)',
      p1: 'cs(y^3 * r)',
      k: 'r - o * (y * (c2 * p0 - c1 * p1) + y^3 * (c0 * p1 - c1 * p0)) / (c0 * c2 - c1^2)',
      j: 'y * Z',
      byK: 'k * ((1 - 2 * y^2) * cs(j) - 2 * j + 6 * y^2 * j - cs(y^2 * j))',
      byY: 'y * ((cs(j) - j) * cs(k * y) + (1 - y^2) * cs(k * Z) - 2 * cs(k * y^2 * Z))',
      completed: 'nu * (byK + byY)',
    }).completed,
)

interface Query extends BendRecord {
  /** kappa3(h_a, z_j, z_j) from the older sources, for each hub a of this one. */
  inherited: Tensor
  P: Tensor
  U: Tensor
  weight: Tensor
  /** Three times theta, times the fold's gain. */
  fold: Tensor
  N: number
  isComplete: boolean
}

const readBend = routine(
  'readBend',
  "Bend terms: a twelfth of one source's part dq of z4, and the folds fP and fU that add to what multiplies its legs.",
  (query: Query) => {
    const { Q, dq, fP, fU } = equations(
      { ...query, complete: (Q: Tensor, Y: Tensor, Z: Tensor) => completion({ Q, Y, Z }) },
      {
        PP: 'P^2',
        Q: 'ungate↓ * inherited - right @ (leftSquared @ PP) - P * (left @ reach) - repeated↓ * PP',
        cvP: 'cv↓ * P',
        Ef: 'e↓ * (has(shift) ? U + shift↓ * P : U) - cvP',
        Z: 'on↓ * (P * Ef - a ⊗ (weight @ PP / (2 * N)))',
        dq: 'cs(Z * Q)',
        fU: 'e↓ * P * Q * fold',
        bent: 'Q * (Ef - cvP) + (isComplete ? (2 * d)↓ * complete(Q, d↓ * P, Z) : 0)',
        fP: '(on↓ * bent - weight ⊗ (a @ Q / N) * P) * fold + (has(shift) ? shift↓ * fU : 0)',
      },
    )
    return { Q, dq, fP, fU }
  },
)

export function bendTerms(settings: Settings): Term {
  const { bendFrom, bendGenerations, bendAtLastLayer, completeBend: isComplete, twoLegs, sweeps } = settings
  /** By the layer of birth, for as long as a later layer will bend the source. */
  const births = new Map<number, BendRecord & { weight: Tensor }>()
  /** This layer's queries, oldest first, with the row of the leg where they start. */
  let asked: { row: number; Q: Tensor; on: Tensor }[] = []
  const allQueries = (): Tensor =>
    formula('on↓ * Q', {
      on: concatenate(asked.map(({ on }) => on)),
      Q: concatenate(asked.map(({ Q }) => Q)),
    })

  /** A ReLU turns a query into covariance between the hub and its own neuron, which is what U holds. */
  function feedOf({ plan: { sliceRows, live }, gains }: Linear, e: Tensor): Feed | undefined {
    const columns = { start: sliceRows.start, stop: Math.min(sliceRows.stop, live) }
    if (asked.length === 0 || gains.bendFeed === 0 || lengthOf(columns) <= 0) return undefined
    const fed = formula('Q * (e * (gains.bendFeed / 2))', {
      Q: first(allQueries(), lengthOf(columns), 1),
      e: within(e, columns),
      gains,
    })
    return { fed, row: asked[0].row, column: columns.start }
  }

  return {
    feed: ({ layer, neurons }) => feedOf(layer, neurons.e),
    record({
      layer: { index, plan, b0, vv },
      neurons: { m, d, e },
      newborn: { hub, bends, merged },
      G0,
      guess,
    }) {
      births.delete(index - bendGenerations)
      for (const older of births.values())
        older.reach = multiply(first(older.reach, plan.live, 1), first(d, plan.live))
      if (index < bendFrom - 1) return
      const { hubs } = plan
      const shift = twoLegs ? formula('bends * d - diag(merged)', { bends, d, merged }) : undefined
      const record = bendRecord({ b0, guess: [guess, vv, hub, d], G0, m, d, e, shift, hubs, sweeps })
      births.set(index, { ...record, weight: spread(hub, hubs) })
    },
    read({ layer: { index, isLast, gains }, W, liveRows, sources, rows, narrow, theta, N }) {
      asked = []
      for (const birth of births.values())
        birth.reach = matmul(first(birth.reach, liveRows, 1), first(W, liveRows))
      if (index < bendFrom || (isLast && !bendAtLastLayer)) return undefined
      const fold = formula('theta * (3 * gains.bendFold)', { theta, gains })
      let dq: Value = 0
      return {
        nestFrom: Math.min(...births.keys()),
        answer(query) {
          const [birth, source] = [births.get(query.born)!, sources.list[query.born]]
          const count = lengthOf(source.hubs)
          const bend = readBend({
            ...birth,
            reach: within(birth.reach, rows, 1),
            inherited: within(query.inherited, source.hubs),
            ...{ P: within(narrow.P, source.rows), U: within(narrow.U, source.rows), fold, N, isComplete },
            // One layer after its birth, every neuron has a row of P, hub or not.
            weight: query.born === index - 1 ? full([count], W.shape[0] / count) : birth.weight,
          })
          dq = add(dq, bend.dq)
          asked.push({ row: source.rows.start, Q: bend.Q, on: birth.on })
          return isLast ? query : { ...query, JP: add(query.JP, bend.fP), JU: add(query.JU, bend.fU) }
        },
        finish(sums) {
          const squares = gains.bendSquares === 0 ? undefined : formula('cs(Q^2)', { Q: allQueries() })
          const added = formula(
            'dq * (12 * gains.bend) + (has(squares) ? (squares - mean(squares)) * gains.bendSquares : 0)',
            { dq, squares, gains },
          )
          return { ...sums, dq: add(sums.dq, added) }
        },
      }
    },
  }
}
