/** What the chains publish beside the shared values. */
import type { PublishedLayer } from '../steps/publisher'
import type { ValueKind } from '../steps/shared-values'

const vector = (meaning: string): ValueKind => ({ meaning, neuronAxes: [0] })
const matrix = (meaning: string): ValueKind => ({ meaning, neuronAxes: [0, 1] })

export const SLICE = matrix(
  'The third cumulant of (z_i, z_i, z_j), with each neuron scaled to unit variance.',
)

/** Each neuron is scaled to unit variance, and with `sphere` on the input is on the sphere. */
export const CHAIN_VALUES = {
  alpha: vector("The pre-activation's mean in standard deviations, as the series uses it."),
  correlation: matrix('The correlation of each pair of pre-activations.'),
  gauge: vector('What the chain has multiplied each neuron by: one over its standard deviation.'),
  tracked: vector('1 for a neuron that has pair terms, and 0 for one that pruning skips.'),
  weightNorms: vector("The sum of a neuron's squared weights, between neurons of unit variance."),
  movedStar: vector("The layer before's star, after the weights."),
  sliceStar: vector("The star that has the column sums of the sources' slice."),
  legs: {
    meaning:
      'The legs P, U and any X, as [leg][hub][neuron]: the factors of the third cumulant, oldest hubs first.',
    neuronAxes: [2],
  },
  newestLegs: { meaning: 'The same for the hubs of the layer before alone.', neuronAxes: [2] },
  hubCurvature: {
    meaning: "The weight e of each hub of the legs: the ReLU's mean curvature there.",
    neuronAxes: [],
  },
  z3: vector("The skew as the series uses it: without what the input's radius adds."),
  z4: vector("The kurtosis as the series uses it: without what the input's radius adds."),
  slice: SLICE,
  core: matrix('The matrix that stands for the fourth cumulant of the pre-activations.'),
  star: vector('The vector w of the third cumulant Sym(w, S) that the layer hands on beside the legs.'),
} satisfies Record<string, ValueKind>

export type Published = PublishedLayer<keyof typeof CHAIN_VALUES>
