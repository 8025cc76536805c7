/** What a forward pass publishes of one layer's rows, and how a step's replacements move them. */
import {
  concatenate,
  equations,
  formula,
  greater,
  matmul,
  mean,
  named,
  slice,
  take,
  type Tensor,
} from '../../array'
import { VARIANCE_FLOOR, reluMoments } from '../../maths/gaussian'
import { sampleCovariance } from '../../maths/sample-moments'
import { first, padded } from '../../maths/spans'
import type { PublishedLayer } from '../../maths/steps/publisher'

/** The neurons that are not sampled, and the Gaussian that stands in for each of the layer's neurons. */
export interface Skipped {
  others: Tensor
  mu: Tensor
  v: Tensor
}

/** The rows x become x * scale + shift. */
export interface Stretch {
  scale: Tensor | 1
  shift: Tensor
}

interface Sample {
  rowWeights?: Tensor
  skipped?: Skipped
}

export const averageOf = (rows: Tensor, rowWeights?: Tensor): Tensor =>
  rowWeights ? matmul(rowWeights, rows) : mean(rows, 0)

/** The rows' central moments. None is traced until a step reads it. */
function momentsOf(
  rowsOf: () => Tensor,
  { rowWeights }: Sample,
): Record<'m' | 'v' | 'S' | 'skew' | 'kurtosis', () => Tensor> {
  const average = (rows: Tensor): Tensor => averageOf(rows, rowWeights)
  const centred = (): Tensor => formula('rows - average(rows)', { rows: rowsOf(), average })
  const v = (): Tensor =>
    formula('max(average(x^2), floor)', { x: centred(), average, floor: VARIANCE_FLOOR })
  const standardised = (): Tensor => formula('x / sqrt(v)', { x: centred(), v: v() })
  return {
    m: () => average(rowsOf()),
    v,
    S: () =>
      rowWeights
        ? formula('(rowWeights↓ * x).T @ x', { rowWeights, x: centred() })
        : sampleCovariance({ h: rowsOf(), mean: average(rowsOf()) }),
    skew: () => formula('average(x^3)', { x: standardised(), average }),
    kurtosis: () => formula('average(x^4) - 3 * average(x^2)', { x: standardised(), average }),
  }
}

/** A vector over the sampled neurons, and then over the skipped ones. */
const whole = (sampled: Tensor, { skipped }: Sample, standIn: (skipped: Skipped) => Tensor): Tensor =>
  skipped ? concatenate([sampled, take(standIn(skipped), skipped.others)]) : sampled

/** What gives the sampled neurons the mean and the variance that a step asked for. */
function stretchTo(
  m: () => Tensor,
  v: () => Tensor,
  wantedM?: Tensor,
  wantedV?: Tensor,
): Stretch | undefined {
  if (!wantedM && !wantedV) return undefined
  const [count] = m().shape
  const scale = wantedV
    ? formula('sqrt(max(wanted, 0)) / sqrt(v)', { wanted: first(wantedV, count), v: v() })
    : 1
  const { shift } = equations(
    { wanted: first(wantedM ?? m(), count), m: m(), scale },
    { shift: 'wanted - m * scale' },
  )
  return { scale, shift }
}

export function publishPreActivations(
  layer: PublishedLayer,
  z: Tensor,
  sample: Sample,
): { z: Tensor; skipped?: Skipped } {
  const { m, v } = momentsOf(() => z, sample)
  const { preMean, preVariance } = layer.offer({
    preMean: () => whole(m(), sample, ({ mu }) => mu),
    preVariance: () => whole(v(), sample, ({ v }) => v),
  })
  const stretch = stretchTo(m, v, preMean, preVariance)
  const moved = stretch ? formula('z * scale + shift', { z, ...stretch }) : z
  const skipped = sample.skipped && {
    ...sample.skipped,
    ...(preMean && { mu: layer.restore(preMean) }),
    ...(preVariance && { v: layer.restore(preVariance) }),
  }
  const { S, skew, kurtosis } = momentsOf(() => moved, sample)
  const width = skipped?.mu.shape[0] ?? z.shape[1]
  layer.show({
    preCovariance: S,
    skew: () => padded(skew(), width),
    kurtosis: () => padded(kurtosis(), width),
    gate: () =>
      whole(averageOf(greater(moved, 0), sample.rowWeights), { skipped }, (idle) => reluMoments(idle).G1),
  })
  return { z: moved, skipped }
}

/** `m` is the mean of the rows, which are traced only if a step asks for more. */
export function publishActivations(
  layer: PublishedLayer,
  rowsOf: () => Tensor,
  m: Tensor,
  sample: Sample,
): { skippedMeans?: Tensor; stretch?: Stretch } {
  const { v, S } = momentsOf(rowsOf, sample)
  const { skipped } = sample
  const standIn = skipped && named({ held: take(reluMoments(skipped).G0, skipped.others) }).held
  const { mean, variance } = layer.offer({
    mean: standIn ? concatenate([m, standIn]) : m,
    variance: () => whole(v(), sample, (idle) => formula('max(M2 - G0^2, 0)', reluMoments(idle))),
  })
  const stretch = stretchTo(() => m, v, mean, variance)
  layer.show({ covariance: () => (variance ? formula('S * (scale ⊗ scale)', { S: S(), ...stretch! }) : S()) })
  return { stretch, skippedMeans: standIn && mean ? slice(mean, 0, m.shape[0]) : standIn }
}
