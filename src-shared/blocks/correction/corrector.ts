import { z } from 'zod'
import { FEATURE_COUNTS, FEATURE_SETS, RESPONSES, type FeatureSet } from '../../maths/corrector/features'
import { PAIR_FACTORS, PAIR_OUTPUTS, correctorStep } from '../../maths/corrector/step'
import { arrayParameter, type Entry } from '../array-parameter'
import type { NetworkShape } from '../declaration'
import { defineBlock } from '../define'

const countOf = (features: FeatureSet): number => FEATURE_COUNTS[features]
/** An array cannot be empty, so a linear corrector has a network of one unit, which it never uses. */
const unitsOf = (size: number): number => Math.max(1, size)
const random =
  (spread: number) =>
  ({ normal, shape }: Entry): number =>
    (spread * normal()) / Math.sqrt(shape.at(-1)!)
const layersOf = ({ depth }: NetworkShape, own: Record<string, number>): number => own.depth || depth
const onlyAt = (side: keyof NetworkShape): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .min(0)
    .max(4096)
    .default(0)
    .meta({
      title: `Only at ${side}`,
      description: `At any other ${side} it does nothing, and costs nothing. 0 stands for every ${side}.`,
    })

export default defineBlock({
  type: 'corrector',
  title: 'Corrector',
  family: 'correction',
  help: {
    summary:
      'Lowers the error of any propagation block, for little cost, once it is trained: use Train on Experiments. It ' +
      "reads each neuron's values and sums over the other neurons, predicts the error that each layer adds, and " +
      'carries its correction forward. Until it is trained it changes nothing.',
    formula: String.raw`\delta_t = \Phi(\alpha)\, (\delta_{t-1} W_t) + \sigma\, \varphi(\alpha) \sum_{k=0}^{4} \operatorname{He}_k(\alpha)\, f_{t,k}(x)`,
    assumptions:
      'The MLPs have the shape that it was trained on, and the block before it is unchanged. Otherwise train it again.',
    cost: 'About 250 n² a layer, and 70 calls. Fewer features and a size of 0 cost less.',
    source:
      "After the Phase 2 entries of Yoo and Su, which correct a finished chain, and Marius Binner's, which corrects inside it.",
  },
  parameters: {
    features: z
      .enum(FEATURE_SETS)
      .default('all')
      .meta({
        title: 'Features',
        description:
          "More features remove more error, and add calls. own: the neuron's own values. pairs: also sums over the " +
          "correlations, the slice and the core. all: also sums over the chain's legs.",
      }),
    size: z
      .int()
      .min(0)
      .max(512)
      .default(32)
      .meta({
        title: 'Size',
        description:
          'The units of its network. More can remove more error, given more MLPs. 0 makes it linear, which is solved exactly.',
        range: [0, 128],
      }),
    place: z
      .enum(['after', 'inside'])
      .default('after')
      .meta({
        title: 'Place',
        description:
          'after corrects the reported means, and trains quickly. inside corrects the means and covariances that the ' +
          'next layer gets: it removes more error, and each training step runs the whole block.',
      }),
    width: onlyAt('width'),
    depth: onlyAt('depth'),
    scaling: arrayParameter({
      title: 'Scaling',
      description: "Each feature's scale and shift at each layer, measured at the first training.",
      shape: (network, own) => [layersOf(network, own), 2, countOf(own.features)],
    }),
    linear: arrayParameter({
      title: 'Linear weights',
      description: 'From the features straight to the correction, at each layer.',
      shape: (network, own) => [layersOf(network, own), RESPONSES, countOf(own.features)],
    }),
    entry: arrayParameter({
      title: 'Entry',
      description: 'From the features to the network.',
      shape: (_, { features, size }) => [unitsOf(size), countOf(features)],
      start: random(1),
    }),
    biases: arrayParameter({
      title: 'Biases',
      description: "The network's, at each layer.",
      shape: (network, own) => [layersOf(network, own), unitsOf(own.size)],
      start: random(0.5),
    }),
    mixing: arrayParameter({
      title: 'Mixing',
      description: 'Within the network: from the layer before, from the neuron itself, and from its layer.',
      shape: (_, { size }) => [3, unitsOf(size), unitsOf(size)],
      start: (entry) => random(entry.index[0] === 1 ? 1 : 0.3)(entry),
    }),
    readout: arrayParameter({
      title: 'Readout',
      description: 'From the network to the correction.',
      shape: (_, { size }) => [RESPONSES, unitsOf(size)],
    }),
    layerReadout: arrayParameter({
      title: 'Readout by layer',
      description: 'What each layer adds to the readout.',
      shape: (network, own) => [layersOf(network, own), RESPONSES, unitsOf(own.size)],
    }),
    pairGains: arrayParameter({
      title: 'Pair gains',
      description:
        'Inside a block: the terms that it adds to the covariance, the gates and the star, at each layer.',
      shape: (network, own) => [layersOf(network, own), PAIR_OUTPUTS, PAIR_FACTORS],
    }),
    pairReadout: arrayParameter({
      title: 'Pair readout',
      description: "Inside a block: how those terms follow each neuron's features.",
      shape: (_, { features, size }) => [PAIR_OUTPUTS, size || countOf(features)],
    }),
  },
  inputs: { after: 'step?' },
  outputs: { steps: 'step' },
  body({ after = [] }, corrector, { width, depth }) {
    const isAtHome = (corrector.width || width) === width && (corrector.depth || depth) === depth
    return { steps: isAtHome ? [...after, correctorStep(corrector, depth)] : after }
  },
})
