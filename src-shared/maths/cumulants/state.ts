/** What the chain knows at each stage of a layer. Everything is in the layer's own order and gauge. */
import type { Tensor } from '../../array'
import type { Gains } from './gains'
import type { LayerPlan } from './savings/plan'
import type { Neurons } from './theory/edgeworth'
import type { Activations, Mapped } from './theory/linear'
import type { SplitCore } from './theory/moving-core'
import type { Snapshot } from './theory/slice'
import type { MovedSources, Sources } from './theory/sources'

/** After the weights. */
export interface Linear extends Mapped {
  index: number
  isLast: boolean
  plan: LayerPlan
  gains: Gains
}

/** The pre-activations' third and fourth cumulants, over the plan's columns. */
export interface Cumulants {
  z3: Tensor
  z4: Tensor
  /** The slice, and the sources' part of it. */
  b: Tensor
  b0: Tensor
  /** Stars: the one that is carried, the one with the sources' trace, and their sum. */
  pv: Tensor
  vb: Tensor
  vv: Tensor
  /** The core's two matrices, and their diagonals. After the first layer the second is just its diagonal. */
  gm: Tensor
  gr?: Tensor
  ga: Tensor
  gv: Tensor
  /** The first layer has none. */
  sources?: MovedSources
  snapshot: Snapshot
}

/** Before the ReLU. `table`, `neurons` and `allZ3` cover every neuron. */
export interface PreActivations extends Linear, Cumulants {
  table: Tensor
  neurons: Neurons
  allZ3: Tensor
}

/** After the ReLU: all that the next layer needs. */
export interface State {
  activations: Activations
  core: SplitCore
  /** The star. */
  w: Tensor
  sources: Sources
  history: readonly Snapshot[]
}
