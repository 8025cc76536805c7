import type { Reference } from './mlp-score'
import type { Shape } from './rounds'
import type { Mlp } from './seeds'
import type { MlpChoice } from './suite'

/** A suite, whatever number of its MLPs is taken. */
export interface Origin extends Shape {
  mlps: MlpChoice
}

/** One MLP of a suite. */
export interface Member {
  mlp: Mlp
  name: string
  /** A dataset's own. */
  truth?: Reference
  from?: { origin: Origin; place: number }
}
