import type { Reference } from './mlp-score'
import type { Mlp } from './seeds'

/** One MLP of a suite. */
export interface Member {
  mlp: Mlp
  name: string
  /** A dataset's own. */
  truth?: Reference
}
