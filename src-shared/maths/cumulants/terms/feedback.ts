/**
 * Core feedback: what the third cumulant adds to the core. It needs only products of a matrix and a vector.
 */
import {
  add,
  concatenate,
  equations,
  formula,
  matmul,
  multiply,
  routine,
  subtract,
  zeros,
  type Tensor,
} from '../../../array'
import { first, lengthOf, present, spread, within, type Span } from '../../spans'
import type { Settings } from '../settings'
import { sumOverLegs, type WithRepair, type WrittenOut } from '../theory/sources'
import type { Addition, Reading, Term } from './term'

interface Feedback {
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

const prepareFeedback = routine(
  'prepareFeedback',
  'Core feedback: contracts each leg with g1, the slope of a squared activation, and keeps a share lam of the last contraction.',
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

const readFeedback = routine(
  'readFeedback',
  "Core feedback: its part dga of the core's diagonal.",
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

const foldFeedback = routine(
  'foldFeedback',
  'Core feedback: its off-diagonal, folded by om into what multiplies each leg.',
  ({
    J,
    legs,
    ...rest
  }: { J: WithRepair; legs: WrittenOut; y: WithRepair } & Record<'om' | 'e' | 'beta', Tensor>) => {
    const scope = { ...rest, ...legs, J }
    const { JP, JU, JR } = equations(scope, {
      JP: 'J.P + om * ((e * y.U)↓ * U + (beta * y.P + y.R)↓ * P + (has(R) ? y.P↓ * R : 0))',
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

function additionOf({ y, net, p0, p1, sb }: Feedback, reading: Reading): Addition {
  const { layer, W, liveRows, sources, K, rows, narrow, theta, N } = reading
  const { gains } = layer
  const { u0, u1, dga } = readFeedback({ y, net, p0, p1, sb, K, W, N })
  const scaled = multiply(dga, gains.feedback)
  if (gains.feedbackFold === 0 || layer.isLast) return { finish: (sums) => ({ ...sums, dga: scaled }) }

  const live = (x: Tensor): Tensor => first(x, liveRows)
  const at = (x: Tensor): Tensor => within(x, rows, x.shape.length - 1)
  const C = first(within(layer.C, rows), layer.plan.live, 1)
  const { om, Fd, radial } = equations(
    { u0, u1, net, p0, p1, sb, W, C, theta, gv: at(reading.gv), gains, N, live, at },
    {
      om: 'theta * gv * (3 * gains.feedbackFold / N)',
      Fd: 'om * (live(net)↓ * live(at(W)) + live(p1) ⊗ at(u0) + live(p0) ⊗ at(u1))',
      radial: '(sb * om)↓ * C',
    },
  )
  return {
    fold: (J) => foldFeedback({ J, legs: narrow, y, om, e: sources.e, beta: sources.beta }),
    answer: (query) =>
      query.born === layer.index - 1 ? { ...query, inherited: subtract(query.inherited, Fd) } : query,
    finish: (sums) => ({ ...sums, b: subtract(sums.b, radial), dga: scaled }),
  }
}

export function coreFeedback(settings: Settings): Term {
  let latest: Reading | undefined
  let feedback: Feedback | undefined
  return {
    read(reading) {
      latest = reading
      return feedback && additionOf(feedback, reading)
    },
    record({
      layer: { index, plan, vb },
      neurons: { d, variance },
      newborn: { hub },
      core: { lam, g1, ca },
    }) {
      if (!latest || index + 1 < settings.feedbackFrom) return
      const { legs, K } = latest
      const previous = feedback && { y: feedback.y, inheritedR: feedback.inheritedR }
      feedback = prepareFeedback({ lam, g1, ca, legs, K, d, variance, hub, hubs: plan.hubs, vb, previous })
    },
  }
}
