/** The numbers that multiply the chain's terms, and how they vary from layer to layer. */
import { formula, type Value } from '../../array'

/** Theory gives 1 for each. */
const OF_THEORY = {
  slice: "the pairs' skew, where it shifts their covariance",
  skew: "each neuron's skew",
  kurtosis: "each neuron's kurtosis",
  pairKurtosis: "the pairs' heavy tails, κ4(i, i, j, j), where they shift their covariance",
  lopsidedKurtosis: "the pairs' heavy tails, κ4(i, i, i, j), where they shift their covariance",
  core: 'the heavy tails that pairs hand to the next layer',
  coreDiagonal: "the heavy tails that single neurons hand to the next layer's pairs",
  coreLevel: "the heavy tails that a layer hands to all the next one's neurons",
  birthRows: 'the new skew that a ReLU makes from the skew κ3(i, i, j) of its own neuron i',
  birthColumns: 'the new skew that a ReLU makes from the skew κ3(i, j, j) of its own neuron i',
  birthSquares: 'the new skew that a ReLU makes from squared correlations',
  curvature: 'the curvature with which a ReLU makes new skew',
  star: 'the skew that follows the covariance, which is handed on as one vector',
  tree: "what tree terms add to each neuron's kurtosis",
  treeFold: 'what tree terms add to the covariance. 0 also saves its cost',
  single: "what each neuron's own kurtosis adds to the next layer's. 0 also saves its cost",
  bend: "what bend terms add to each neuron's kurtosis",
  bendFold: 'what bend terms add to the covariance',
  feedback: 'what core feedback adds to the heavy tails',
  feedbackFold: 'what core feedback adds to the covariance. 0 also saves its cost',
} as const

/** Terms beyond the chain's order. At 0 they are left out, and cost nothing. */
const BEYOND = {
  bendFeed: "what the older skew adds to a young source's leg U at each ReLU. It needs bend terms",
  treeFeed: "what the heavy tails along trees add to a young source's leg U at each ReLU",
  bendSquares: "what the older skew's squares add to each neuron's kurtosis. It needs bend terms",
} as const

export const GAINS = { ...OF_THEORY, ...BEYOND }
type Name = keyof typeof GAINS
/** Training makes each an input of the program. */
export type Gains = Record<Name, Value>

export const plainGain = (name: string): number => Number(name in OF_THEORY)

const eachGain = (make: (name: Name) => Value): Gains =>
  Object.fromEntries(Object.keys(GAINS).map((name) => [name, make(name as Name)])) as Gains

/** By the layer at which they hold, from 1. */
export type GainsByLayer = Readonly<Record<number, Gains>>

/** On a straight line between the nearest given layers, and level beyond the outermost. `index` is from 0. */
export function gainsAt(index: number, given: GainsByLayer = {}): Gains {
  const [layer, layers] = [index + 1, Object.keys(given).map(Number)]
  const [before, after] = [layers.findLast((each) => each <= layer), layers.find((each) => each >= layer)]
  if (before === undefined || after === undefined || before === after)
    return given[(before ?? after)!] ?? eachGain(plainGain)
  const share = (layer - before) / (after - before)
  return eachGain((name) => {
    const [from, to] = [given[before][name], given[after][name]]
    return typeof from === 'number' && typeof to === 'number'
      ? Number((from + share * (to - from)).toPrecision(6))
      : formula('from + share * (to - from)', { from, to, share })
  })
}
