/** All that can be switched, pruned or fitted in the cumulant chain. */
import type { GainsByLayer } from './gains'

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

/** What the blocks upstream of a chain may set. */
export interface ChainOptions {
  shortcuts?: Shortcuts
  cutoffs?: Cutoffs
  sharing?: Sharing
  gains?: GainsByLayer
}

export type Settings = Switches & Shortcuts & ChainOptions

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
  return { ...switches, ...NO_SHORTCUTS, ...options.shortcuts, ...options }
}
