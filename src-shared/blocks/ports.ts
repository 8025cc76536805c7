/**
 * What travels along each type of wire while a pipeline is traced. Vectors are rows: layer t computes
 * relu(h @ weights[t]). A function in a port's value is billed to the block that made it.
 */
import type { Tensor } from '../array'
import type { ChainOptions } from '../maths/cumulants/settings'
import type { Step } from '../maths/steps/step'
import type { StrassenOptions } from '../meter/strassen-pass'

export interface Network {
  weights: readonly Tensor[]
}

export interface Points {
  /** Each row also stands for its negative, which `times` leaves out. */
  mirrored: boolean
  /** The rows times a matrix. A structured set does this for less than the plain product. */
  times: (matrix: Tensor) => Tensor
  /** `times` costs far less than a product. */
  isFast?: boolean
  /** A coordinate's mean square, where it is not 1. A design at the mean radius has a little less. */
  meanSquare?: number
  /** The dimension of the sphere that they lie on, at the mean Gaussian radius. */
  sphere?: number
  /** Where they exist as an array. */
  rows?: Tensor
}

export interface Samples {
  /** One [rows][neurons computed] array a layer. Only those that a later block reads are kept. */
  activations: readonly Tensor[]
  /** The same before the ReLU. */
  preActivations: readonly Tensor[]
  /** The second half of the rows mirrors the first. */
  mirrored: boolean
}

export interface Estimate {
  /** [depth][width] */
  means: Tensor
  /** [depth][width]: the variance of each mean over draws. */
  variance?: Tensor
  /** The covariance of a layer's activations, from an estimator that carries it. */
  covariance?: (layer: number) => Tensor | undefined
  /** Asks for the Strassen pass on the products behind these means. */
  strassen?: StrassenOptions
}

/** A layer's pre-activations, modelled as Gaussian. */
export interface GaussianInput {
  mu: Tensor
  /** The covariance, tagged symmetric. */
  C: Tensor
  /** Its diagonal, kept above zero. */
  v: Tensor
  /** `G[k]` is the k-th derivative in mu of E relu, for k up to 2. */
  G: readonly Tensor[]
  /** E relu². */
  M2: Tensor
}

/** A layer's mean and covariance after the ReLU. */
export interface Moments {
  m: Tensor
  S: Tensor
}

export interface PropagationStep extends Step {
  /** The covariance of each pair after the ReLU, tagged symmetric. Its diagonal is ignored. The last one wins. */
  pairs?: (input: GaussianInput) => Tensor
  adjust?: (moments: Moments, input: GaussianInput, layer: number) => Moments
}

/** The neurons of a layer that are sampled. Each of the others is held at a Gaussian estimate of its mean. */
export interface Selection {
  /** A permutation of the neurons, with the chosen ones first. */
  order: Tensor
  /** Fewer than all. */
  count: number
  /** Roughly, the variance of every neuron's pre-activation. */
  v: Tensor
  /** Multiplies these neurons' activations by the next matrix, where that can be done for less. */
  times?: (h: Tensor, W: Tensor) => Tensor
}

/** One layer of a forward pass, over the neurons that are computed. */
export interface SampledLayer {
  h: Tensor
  /** The rows' weighted mean. */
  mean: Tensor
  /** Picks those neurons along an axis. */
  restrict: (x: Tensor, axis?: number) => Tensor
  /** The covariance that these points should show, given the mean and covariance under a Gaussian input. */
  expectedCovariance: (moments: Moments) => Tensor
}

export interface AffineMap {
  matrix: Tensor
  offset: Tensor
}

/** Each hook but `adjust` answers undefined at the layers that it leaves alone. */
export interface SamplingStep extends Step {
  /** The last answer wins. */
  select?: (layer: number) => Selection | undefined
  adjust?: (activations: Tensor, layer: number) => Tensor
  /** Treats the activations as h @ matrix + offset, by merging that into the next layer. The last answer wins. */
  remap?: (sampled: SampledLayer, layer: number) => AffineMap | undefined
  /** What to add to each row's weight, in the means of this layer and all later ones. */
  reweigh?: (sampled: SampledLayer, layer: number) => Tensor | undefined
}

export interface PortValues {
  network: Network
  points: Points
  samples: Samples
  estimate: Estimate
  propagationStep: readonly PropagationStep[]
  chainOptions: ChainOptions
  samplingStep: readonly SamplingStep[]
  step: readonly Step[]
}

/** A port's value in which every function, such as a step's, runs inside `around`. */
export function wrapFunctions(value: object, around: (call: () => unknown, name: string) => unknown): object {
  if (Array.isArray(value)) return value.map((step: object) => wrapFunctions(step, around))
  const wrap = (member: unknown, name: string): unknown => {
    if (typeof member === 'function')
      return (...args: unknown[]): unknown => around(() => member(...args), name)
    const isReplacers = (name === 'replace' || name === 'replaceHeld') && member
    return isReplacers ? wrapFunctions(member, (call) => around(call, name)) : member
  }
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, wrap(member, key)]))
}
