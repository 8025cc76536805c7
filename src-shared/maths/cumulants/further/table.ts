/**
 * The further terms. Each is a weight, times a feature of the neuron, times G_k. Flipping a neuron's incoming weights
 * flips α, z3, a star and each G_k of odd k, so every term has an even number of those.
 */

/** Sums over the other neurons. `count` is how many have pair terms. */
export const SUMS = {
  leaning: 'C @ alpha / count',
  skewLeaning: 'b @ alpha / count',
  rowSquares: 'rs(b^2)',
  columnSquares: 'cs(b^2)',
  correlated: 'rs(C^2)',
} as const

export const TARGETS = {
  mean: "a neuron's mean, and its variance to match",
  gate: 'the gate that the legs pass',
  C: "a pair's covariance, times their correlation and the other's gate",
  b: "a pair's covariance, times their slice and the other's gate",
  gm: "a pair's covariance, times their core and the other's gate",
} as const
export type Target = keyof typeof TARGETS

export interface FurtherTerm {
  target: Target
  feature: string
  order: number
  /** The chain has the layer's mean of the fourth cumulant right, so these only tell neurons apart. */
  isCentred?: boolean
}

const term = (target: Target, feature: string, order: number): FurtherTerm => ({ target, feature, order })
const centred = (feature: string, order: number): FurtherTerm => ({
  ...term('mean', feature, order),
  isCentred: true,
})

export const FURTHER_TERMS = {
  varianceByTails: centred('z4', 2),
  varianceByNorm: centred('gv * z4', 2),
  varianceByTailsSquared: term('mean', 'z4^2', 2),
  varianceBySkew: term('mean', 'alpha * z3 * z4', 2),
  varianceByLeaning: term('mean', 'leaning * z3', 2),
  skewBySkew: term('mean', 'z3', 3),
  skewByStar: term('mean', 'vb', 3),
  skewByLeaning: term('mean', 'leaning', 3),
  skewByTails: term('mean', 'alpha * z4^2', 3),
  tailsBySkew: centred('alpha * z3', 4),
  tailsByAlpha: centred('alpha^2 * z4', 4),
  tailsByNorm: centred('gv * z4', 4),
  tailsByLeaning: centred('skewLeaning', 4),
  tailsByRows: centred('rowSquares', 4),
  tailsByColumns: centred('columnSquares', 4),
  tailsByCorrelations: centred('correlated * z4', 4),
  fifthByTails: term('mean', 'alpha * z4^2', 5),
  fifthByStar: term('mean', 'vb * z4', 5),
  sixthBySkewSquared: term('mean', 'z3^2', 6),
  seventhBySkew: term('mean', 'z3 * z4', 7),
  gateBySkew: term('gate', 'z3', 2),
  gateByAlpha: term('gate', 'alpha * z4', 2),
  gateByTails: term('gate', 'z4', 3),
  correlationByTails: term('C', 'z4', 1),
  correlationByStar: term('C', 'vb', 2),
  sliceBySkew: term('b', 'z3', 3),
  sliceBySkewLater: term('b', 'z3', 5),
  coreByTails: term('gm', 'z4', 1),
  coreByTailsLater: term('gm', 'z4', 5),
} satisfies Record<string, FurtherTerm>
export type TermName = keyof typeof FURTHER_TERMS
