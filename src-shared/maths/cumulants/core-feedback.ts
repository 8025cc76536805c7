/** Block E: what the third cumulant adds to the core. It needs only products of a matrix and a vector. */
import {
  add,
  concatenate,
  equations,
  formula,
  matmul,
  multiply,
  routine,
  zeros,
  type Tensor,
} from '../../array'
import { sumOverLegs, type WithRepair, type WrittenOut } from './sources'
import { first, lengthOf, present, spread, type Span } from './spans'

export interface Feedback {
  /** For each leg, a number a hub, with zeros for the newborn's. */
  y: WithRepair
  /** What the newborn's y.R starts from at the next layer. */
  inheritedR: Tensor
  net: Tensor
  p0: Tensor
  p1: Tensor
  sb: Tensor
}

interface Preparation extends Record<'lam' | 'g1' | 'ca' | 'vb' | 'd' | 'variance' | 'hub', Tensor> {
  legs: WrittenOut
  K: WithRepair
  previous?: Pick<Feedback, 'y' | 'inheritedR'>
  hubs: Span
}

export const prepareFeedback = routine(
  'prepareFeedback',
  'Contracts each leg with g1, the slope of a squared activation, and keeps a share lam of the last contraction.',
  ({ legs, K, previous, hubs, ...vectors }: Preparation): Feedback => {
    const y = { ...K }
    const grown = { ...K }
    for (const kind of Object.keys(K) as (keyof WithRepair)[]) {
      const [leg, earlier] = [legs[kind], kind === 'R' ? previous?.inheritedR : previous?.y[kind]]
      const terms = present([leg && matmul(leg, vectors.g1), earlier && multiply(vectors.lam, earlier)])
      y[kind] = terms.length > 0 ? terms.reduce((a, b) => add(a, b)) : zeros([K.P.shape[0]])
      grown[kind] = concatenate([y[kind], zeros([lengthOf(hubs)])])
    }
    const { dv, net, p0, p1, sb } = equations(
      { ...vectors, contracted: sumOverLegs(K, (kind) => formula('y @ K', { y: y[kind], K: K[kind] })) },
      {
        dv: 'd^2 * contracted',
        sb: 'g1 @ vb',
        p0: 'd * vb',
        p1: 'd * ca',
        net: 'dv - 2 * p0 * p1 - sb * variance',
      },
    )
    const inheritedR = concatenate([y.R, spread(formula('-hub * dv', { ...vectors, dv }), hubs)])
    return { y: grown, inheritedR, net, p0, p1, sb }
  },
)

export const readFeedback = routine(
  'readFeedback',
  "The feedback's part dga of the core's diagonal.",
  ({ y, K, W, N, ...rest }: Omit<Feedback, 'inheritedR'> & { K: WithRepair; W: Tensor; N: number }) =>
    equations(
      {
        ...rest,
        N,
        W: first(W, rest.net.shape[0]),
        contracted: sumOverLegs(K, (kind) => formula('y @ K', { y: y[kind], K: K[kind] })),
      },
      { u0: 'p0 @ W', u1: 'p1 @ W', dga: '(contracted - 2 * u0 * u1 - sb - net @ W^2) / N' },
    ),
)

export const foldFeedback = routine(
  'foldFeedback',
  "The feedback's off-diagonal, folded by om into what multiplies each leg.",
  ({
    J,
    legs,
    ...rest
  }: { J: WithRepair; legs: WrittenOut; y: WithRepair } & Record<'om' | 'e' | 'beta', Tensor>) => {
    const scope = { ...rest, ...legs, J }
    const { JP, JU, JR } = equations(scope, {
      JP: `J.P + om * ((e * y.U)↓ * U + (beta * y.P + y.R)↓ * P ${legs.R ? '+ y.P↓ * R' : ''})`,
      JU: 'J.U + om * ((e * y.P)↓ * U + (e * y.U)↓ * P)',
      JR: 'J.R + om * (y.P↓ * P)',
    })
    if (!legs.X) return { P: JP, U: JU, R: JR }
    const third = equations(
      { ...scope, JP, JU },
      {
        JP: 'JP + om / 2 * (y.X↓ * U + y.U↓ * X)',
        JU: 'JU + om / 2 * (y.P↓ * X + y.X↓ * P)',
        JX: 'J.X + om / 2 * (y.U↓ * P + y.P↓ * U)',
      },
    )
    return { P: third.JP, U: third.JU, X: third.JX, R: JR }
  },
)
