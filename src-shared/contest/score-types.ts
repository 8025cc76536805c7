/** Lower and upper end. Every interval in the product is 95%. */
export type Interval = [number, number]

/** The official harness's flags, in the order in which it checks them. */
export const limitFlags = [
  'budget_exhausted',
  'time_exhausted',
  'residual_wall_time_exhausted',
  'combined_budget_exhausted',
] as const

/** A limit that was broken, or an exception. */
export type FailureReason = (typeof limitFlags)[number] | 'error'

export interface Failure {
  reason: FailureReason
  message: string
}

/** What the truth's noise does to one MLP's corrected MSE, whose variance is `slope` × MSE + `constant`. */
export interface TruthUncertainty {
  slope: number
  constant: number
  degreesOfFreedom: number
}

/** How one layer's predictions scatter between an estimator's draws. */
export interface DrawSpread {
  /** Of one draw, averaged over the neurons. */
  variance: number
  /** About how many independent directions the scatter has, from 1 to the width. */
  directions: number
}

/** A layer's corrected MSE is `biasSquared` + `variance`. */
export interface LayerSplit {
  /** What no number of draws would remove. It can be negative. */
  biasSquared: number
  variance: number
  /** A `biasSquared` up to this is consistent with 0. */
  luck: number
}

/** One estimator on one MLP. Arrays named `layer…` have an entry a layer; errors are means over repeats. */
export interface MlpScore {
  /** Equal for the same MLP in any run: comparisons pair by it. */
  key: string
  name: string
  /** The official MSE, which includes the truth's own noise. */
  layerMse: number[]
  /** The truth's noise: `layerMse` less this is unbiased. Null where a report does not tell it. */
  layerFloor: number[] | null
  /** The samples of a report's truth, where it tells them. */
  truthSamples?: number
  /** The mean variance of a neuron, where the truth tells it. */
  layerVariance: number[] | null
  /** The last layer's official MSE in each repeat. The first uses the MLP's true seed. */
  drawMse: number[]
  /** With repeats of a random estimator. */
  layerSpread?: DrawSpread[]
  /** Null with `layerFloor`. */
  uncertainty: TruthUncertainty | null
  flops: number
  calls: number
  /** C: the FLOPs, plus unmetered time where the round charges it. */
  effectiveCompute: number
  /** max(0.1, C/B), or 1 after a failure. */
  multiplier: number
  /**
   * Only where the harness measured unmetered time and the round bills it: the same two with that time estimated
   * from the calls, as a pipeline's is. Null where the calls were not counted.
   */
  repriced?: Pick<MlpScore, 'effectiveCompute' | 'multiplier'> | null
  /** With Python estimators, whose means over the draws these are. */
  python?: {
    spent: { flops: number; calls: number; outsideSeconds: number }[]
    /** Their unmetered time on this machine, which enters no score, and the whole design's on the grader. */
    measuredSeconds: number
    estimatedSeconds: number
  }
  /** Whether a fit or a sweep chose some of the estimator's numbers on this MLP. */
  fitted?: boolean
  /** A failed MLP is scored as if it had predicted zeros. */
  failure: Failure | null
}

/** Something that a reader of the score must know, as a sentence. */
export interface Notice {
  kind: 'failed' | 'unresolved' | 'one-draw' | 'fitted' | 'truth-reused' | 'dataset' | 'report' | 'python'
  message: string
}

/** The figures that a table shows. All are means over the MLPs. */
export interface Headline {
  /** The score with the truth's noise taken out, if that is known. It can be negative when `resolved` is false. */
  correctedScore: number
  /** Covers the truth's noise and the estimator's draws, on these MLPs. Null with `noiseFloor`. */
  interval: Interval | null
  /** False when the error is below what this truth can tell from zero. */
  resolved: boolean
  /** `adjusted_final_layer_score` */
  officialScore: number
  /** `final_layer_mse` */
  officialMse: number
  correctedMse: number
  /** Null where it is unknown. The corrected figures then still include it. */
  noiseFloor: number | null
  /** C/B */
  utilization: number
  multiplier: number
  failedMlps: number
}

export interface Score extends Headline {
  /** Whether the estimator draws random numbers. */
  random: boolean
  layers: {
    official: number[]
    /** Official less floor. Can be zero or negative where the truth cannot resolve the error. */
    corrected: number[]
    floor: number[] | null
    /** With repeats of a random estimator, over the MLPs that did not fail. */
    split?: LayerSplit[] | null
    /** Plain sampling's expected MSE at the same cost. */
    sampling: number[] | null
  }
  mlps: MlpScore[]
  notices: Notice[]
}
