/** Stages 6 to 8 in order: all that a layer hands to the next. */
import { cast, clip, equations, formula, multiply, select, stack, type Tensor } from '../../array'
import { first, present, within } from '../spans'
import type { Context } from './before-relu'
import { withSharing } from './savings/shared-basis'
import { splitCore } from './savings/stand-ins'
import type { PreActivations, State } from './state'
import { newbornLegs, type NewbornLegs } from './theory/birth'
import { nextCore } from './theory/core'
import { derivative, type Neurons } from './theory/edgeworth'
import { pairMoments, pairTerms, type PairTerms } from './theory/pairs'
import { diagonalRepair, sliceGap, starOfCumulants, starOfGap, thinRepair } from './theory/repair'
import { withFeed, withNewborn, type Newborn } from './theory/sources'

/** The merged leg divides by e, so e may not fall below this share of its Gaussian value. */
const LEAST_CURVATURE = 0.3

/** Over the plan's columns. */
type Pairs = PairTerms & ReturnType<typeof pairMoments> & { neurons: Neurons; table: Tensor }

function passPairs(layer: PreActivations): Pairs {
  const { C, b, gm, gr, ga, gv, z3, z4, plan, gains } = layer
  const table = first(layer.table, plan.columns, 1)
  const neurons = Object.fromEntries(
    Object.entries(layer.neurons).map(([name, x]) => [name, first(x, plan.columns)]),
  ) as Neurons
  const { m, variance, k4h } = neurons
  const terms = pairTerms({ C, b, gm, gr, ga, gv, gains })
  return { ...terms, ...pairMoments({ ...terms, table, m, variance, k4h, z3, z4 }), neurons, table }
}

/** The last layer needs only its means, and gives them one more term of the series. */
export function readOut(layer: PreActivations, context: Context): void {
  const { m, variance, d } = layer.neurons
  const { mean } = equations(
    { m, z3: layer.allZ3, G6: derivative(layer.table, 6) },
    { mean: 'm + z3^2 * float32(G6) / 72' },
  )
  context.published.show({ mean, variance })
  context.published.offer({ gate: () => clip(d, 0, 1) })
  context.published.offer({ mean, variance, covariance: () => passPairs(layer).S })
}

interface Known extends Record<'S' | 'k21' | 'guess', Tensor> {
  neurons: Neurons
  legs: NewbornLegs
}

/** The newborn source, and the next star, which mends what its legs leave wrong. */
function giveBirth(
  layer: PreActivations,
  known: Known,
  { settings, published }: Context,
): Newborn & { w: Tensor } {
  const { C, b, z3, pv, gm, gv } = layer
  const { hubs } = layer.plan
  const { sweeps, twoLegs, repair } = settings
  const { S, k21, guess, legs } = known
  const { d, e, k3h } = known.neurons
  const { hub, keptHub } = legs
  const masked = (mask: Tensor): Pick<Newborn, 'U' | 'X'> =>
    twoLegs ? { U: legs.merged } : equations({ mask, ...legs }, { U: 'mask↓ * U', X: 'mask↓ * X' })

  const gap = sliceGap({ ...masked(legs.kept), k21, k3h, b, z3, pv, C, d, e })
  const fitted = repair
    ? starOfCumulants({ S, C, gm, gv, pv, d, e, sweeps })
    : starOfGap({ S, gap, keptHub, sweeps })
  const { star: w = fitted } = published.offer({ star: fitted })
  const toMend = { gap, S, w, hub, hubs }
  const mending = repair
    ? thinRepair({ ...toMend, keptHub, sweeps, guess: stack([e, multiply(d, guess)]) })
    : diagonalRepair(toMend)
  const { U, X } = masked(legs.kinked)
  return { ...mending, w, hubs, U: within(U, hubs), X: X && within(X, hubs), e: within(e, hubs) }
}

export function afterRelu(
  layer: PreActivations,
  state: State | undefined,
  context: Context,
  isPenultimate: boolean,
): State {
  const { settings, published, gains, terms } = context
  const { C, b, gm, gr, ga, gv, vv, plan, index, W, g, order } = layer
  const n = W.shape[0]

  const own = { mean: layer.neurons.m, variance: layer.neurons.variance }
  published.show(own)
  const { gate } = published.offer({ gate: () => clip(layer.neurons.d, 0, 1) })
  const { table, a1, a2, sf, k21, k31, row, ...pairs } = passPairs(layer)
  const {
    mean: m,
    variance,
    covariance: S = pairs.S,
  } = { ...own, ...published.offer({ ...own, covariance: pairs.S }) }

  const [G0, G1, G2, G3] = [0, 1, 2, 3].map((k) => derivative(cast(table, 'float32'), k))
  const slopes = equations(
    {
      ...pairs.neurons,
      ...(gate && { d: first(gate, plan.columns) }),
      G2,
      twoLegs: settings.twoLegs,
      LEAST_CURVATURE,
      gains,
    },
    { d: 'clip(d, 0, 1)', e: 'max(gains.curvature * e, twoLegs ? LEAST_CURVATURE * G2 : 0)' },
  )
  const neurons = { ...pairs.neurons, ...slopes }
  const { x, x2, h, Q, Nm } = pairs
  const onSphere = index === 0 && settings.sphere
  const chainWeight = index < settings.earlyCoreLayers ? 2 - (onSphere ? 4 / (n + 2) : 0) : undefined
  const core = nextCore({
    ...{ x, x2, h, Q, Nm, C, gm, gr, ga, gv, k31, row, vv },
    ...{ G0, G1, G2, G3, a1, a2, m: neurons.m, n, chainWeight, gains },
  })

  const legs = newbornLegs({ C, b, x2, Q, ...slopes, f: neurons.f, sf, hubs: plan.hubs, gains })
  // A row of weights is as good as a random vector, and keeps the guesses independent where every mean is 0.
  const guess = formula('mu + noise', {
    mu: first(layer.mu, plan.columns),
    noise: first(select(W, 0, 0), plan.columns),
  })
  const born = giveBirth(layer, { S, k21, guess, neurons, legs }, context)
  const birth = { layer, neurons, G0, newborn: legs, core, guess }
  for (const { record } of terms) record?.(birth)

  const d = first(neurons.d, plan.live)
  const gated = present(terms.map(({ feed }) => feed?.(birth))).reduce(
    withFeed,
    withNewborn(layer.sources, born, d),
  )
  const { sources, basis } = withSharing(gated, { index, n, C, d, isPenultimate }, settings)
  return {
    activations: { m, variance, S, g, order },
    core: splitCore({
      ...{ T: core.T, s0: core.s0, S: settings.cutoffs && S, n, diagonalGain: gains.coreDiagonal },
      ...{ count: plan.coreRows, live: plan.live },
    }),
    w: born.w,
    sources,
    history: [...(state?.history ?? []), { ...layer.snapshot, d, ...(basis && { basis }) }],
  }
}
