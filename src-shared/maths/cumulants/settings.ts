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
  /** The first layer that has block T, and the first that has block E. */
  treeFrom: number
  feedbackFrom: number
  /** How many of the newest sources block T reads. */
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
  slice: 'the third cumulant of pairs',
  skew: "each neuron's third cumulant",
  kurtosis: "each neuron's fourth cumulant",
  pairKurtosis: 'the (2,2) slice of the fourth cumulant',
  lopsidedKurtosis: 'the (3,1) slice of the fourth cumulant',
  core: "the core's off-diagonal",
  coreDiagonal: "the off-diagonal that the core's diagonal gives the next layer",
  birthRows: "the slice's rows in a newborn leg",
  birthColumns: "the slice's columns in a newborn leg",
  birthSquares: 'the squared correlations in a newborn leg',
  star: 'the star',
  tree: "block T's fourth cumulant",
  treeFold: "block T's fold",
  single: "block T's single-neuron term",
  bend: "block C's fourth cumulant",
  bendFold: "block C's fold",
  feedback: "block E's fourth cumulant",
  feedbackFold: "block E's fold",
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
