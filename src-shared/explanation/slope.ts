/** Whether a value explains each neuron's new error, as a term that an estimator lacks would. */
import type { InspectedLayer } from '../api/values'
import { normalPdf } from '../maths/normal-distribution'
import type { Interval } from '../contest/score-types'
import { dot, studentQuantile } from '../contest/statistics'

/**
 * An error in a neuron's cumulant of order k + 2 moves its mean by a multiple of σ φ(α) He_k(α). So a value is tried
 * alone, and times each of these.
 */
export const SHAPES = {
  plain: { title: 'alone', of: null },
  he0: { title: '× σ φ(α)', of: () => 1 },
  he1: { title: '× σ φ(α) α', of: (x) => x },
  he2: { title: '× σ φ(α) (α² − 1)', of: (x) => x ** 2 - 1 },
  he3: { title: '× σ φ(α) (α³ − 3α)', of: (x) => x ** 3 - 3 * x },
  he4: { title: '× σ φ(α) (α⁴ − 6α² + 3)', of: (x) => x ** 4 - 6 * x ** 2 + 3 },
  he5: { title: '× σ φ(α) (α⁵ − 10α³ + 15α)', of: (x) => x ** 5 - 10 * x ** 3 + 15 * x },
} satisfies Record<string, { title: string; of: ((alpha: number) => number) | null }>
export type ShapeName = keyof typeof SHAPES

export interface Slope {
  /** The term, for each neuron. */
  terms: number[]
  slope: number
  /** 95%, taking the neurons to be independent. */
  interval: Interval
  /** The share of the layer's squared new error that adding slope × term would remove. */
  removed: number
  /** Whether it stands clear of chance, given how many layers and shapes are looked at. */
  isClear: boolean
}

const CHANCE = 0.001

/** Through the origin. Null where the layer has no such value for each neuron, or it is all 0. */
export function slopeOf(
  { byNeuron, newError, preMean, preVariance }: InspectedLayer,
  shape: ShapeName,
): Slope | null {
  const { of } = SHAPES[shape]
  const terms = byNeuron?.map((value, at) => {
    const deviation = Math.sqrt(preVariance[at])
    const alpha = preMean[at] / deviation
    return (of ? value * deviation * normalPdf(alpha) * of(alpha) : value) || 0
  })
  const power = terms ? dot(terms, terms) : 0
  if (!terms || !(power > 0) || terms.length < 2) return null
  const slope = dot(terms, newError) / power
  // Neurons differ greatly in their error, and a few may carry the slope, so each is judged by a fit without it.
  const pulls = terms.map((term, at) => (term * (newError[at] - slope * term)) / (1 - term ** 2 / power))
  const error = Math.sqrt(dot(pulls, pulls)) / power
  const reach = (chance: number): number => studentQuantile(terms.length - 1, chance) * error
  return {
    ...{ terms, slope, interval: [slope - reach(0.05), slope + reach(0.05)] },
    removed: (slope ** 2 * power) / dot(newError, newError) || 0,
    isClear: Math.abs(slope) > reach(CHANCE),
  }
}

/** The shape that removes most. */
export function bestShape(layer: InspectedLayer): ShapeName {
  return (Object.keys(SHAPES) as ShapeName[])
    .map((shape) => ({ shape, gain: slopeOf(layer, shape)?.removed ?? 0 }))
    .reduce((best, other) => (other.gain > best.gain ? other : best)).shape
}
