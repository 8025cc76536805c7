/** All that can be switched, pruned or fitted in the cumulant chain. */

export interface Switches {
  sphere: boolean
  treeTerms: boolean
  bendTerms: boolean
  coreFeedback: boolean
  /** Iterations of each low-rank fit and each star fit. */
  sweeps: number
}

/** Savings that leave terms out. */
export interface Shortcuts {
  twoLegs: boolean
  /** Without the thin repair, the star alone keeps the column sums of each newborn slice. */
  repair: boolean
  /** The first layer that has tree terms, and the first that has core feedback. */
  treeFrom: number
  feedbackFrom: number
  /** How many of the newest sources the tree terms read. */
  treeSources: number
  bendGenerations: number
  bendFrom: number
  bendAtLastLayer: boolean
  completeBend: boolean
  /** How many of the first layers give the core its one-product term. */
  earlyCoreLayers: number
}

/** Each is the largest |alpha| that is kept, where alpha is a neuron's mean in standard deviations. */
export interface Cutoffs {
  columns: number
  live: number
  deadHubs: number
  onHubs: number
  deadSliceRows: number
  onSliceRows: number
  coreRows: number
  coreColumns: number
  lastColumns: number
  lastSliceRows: number
  /** How much narrower every cutoff is at the first layer than at the last. */
  taper: number
}

export interface Sharing {
  /** As a share of the width. */
  rank: number
  /** The layer whose covariance gives the basis. */
  foundedAt: number
  jacobianAge: number
  covarianceAge: number
  /** The layers from one joining to the next. */
  interval: number
}

/** Theory gives 1 for each. */
export const GAINS = {
  slice: "the pairs' skew, where it shifts their covariance",
  skew: "each neuron's skew",
  kurtosis: "each neuron's kurtosis",
  pairKurtosis: "the pairs' heavy tails, κ4(i, i, j, j), where they shift their covariance",
  lopsidedKurtosis: "the pairs' heavy tails, κ4(i, i, i, j), where they shift their covariance",
  core: 'the heavy tails that pairs hand to the next layer',
  coreDiagonal: "the heavy tails that single neurons hand to the next layer's pairs",
  birthRows: 'the new skew that a ReLU makes from the skew κ3(i, i, j) of its own neuron i',
  birthColumns: 'the new skew that a ReLU makes from the skew κ3(i, j, j) of its own neuron i',
  birthSquares: 'the new skew that a ReLU makes from squared correlations',
  star: 'the skew that follows the covariance, which is handed on as one vector',
  tree: "what tree terms add to each neuron's kurtosis",
  treeFold: 'what tree terms add to the covariance. 0 also saves its cost',
  single: "what each neuron's own kurtosis adds to the next layer's. 0 also saves its cost",
  bend: "what bend terms add to each neuron's kurtosis",
  bendFold: 'what bend terms add to the covariance',
  feedback: 'what core feedback adds to the heavy tails',
  feedbackFold: 'what core feedback adds to the covariance. 0 also saves its cost',
} as const
export type Gains = Record<keyof typeof GAINS, number>

/** What the blocks upstream of a chain may set. */
export interface ChainOptions {
  shortcuts?: Shortcuts
  cutoffs?: Cutoffs
  sharing?: Sharing
  gains?: Gains
}

export type Settings = Switches & Shortcuts & ChainOptions & { gains: Gains }

const NO_SHORTCUTS: Shortcuts = {
  twoLegs: false,
  repair: true,
  treeFrom: 1,
  feedbackFrom: 2,
  treeSources: Infinity,
  bendGenerations: 3,
  bendFrom: 4,
  bendAtLastLayer: true,
  completeBend: true,
  earlyCoreLayers: 4,
}

export function settingsOf(switches: Switches, options: ChainOptions = {}): Settings {
  const theory = Object.fromEntries(Object.keys(GAINS).map((name) => [name, 1])) as Gains
  return { ...switches, ...NO_SHORTCUTS, ...options.shortcuts, ...options, gains: options.gains ?? theory }
}
