/**
 * An optional term of the chain is a step, and keeps its own state. Where replacing a published value would cost a
 * matrix product, it uses these two hooks, which let it share the products that the chain takes anyway.
 */
import type { Tensor, Value } from '../../../array'
import type { Span } from '../../spans'
import type { Step } from '../../steps/step'
import type { Linear, PreActivations } from '../state'
import type { NewbornLegs } from '../theory/birth'
import type { NextCore } from '../theory/core'
import type { Neurons } from '../theory/edgeworth'
import type { Query } from '../theory/slice'
import type { Feed, MovedSources, WithRepair, WrittenOut } from '../theory/sources'

export interface Term extends Step {
  /** At each layer but the first, before the slice is formed. */
  read?: (reading: Reading) => Addition | undefined
  /** At each layer but the last, once the ReLU has given birth to its source. */
  record?: (birth: Birth) => void
  /** After `record`: what it adds to the older sources' U, once they have passed the gate. */
  feed?: (birth: Birth) => Feed | undefined
}

export interface Reading {
  layer: Linear
  /** The weights into the plan's columns, their squared norms, and how many of their rows are live. */
  W: Tensor
  gv: Tensor
  liveRows: number
  sources: MovedSources
  /** The legs, and what multiplies each in the slice. */
  legs: WrittenOut
  K: WithRepair
  /** The rows that the slice has, and the legs in those columns. */
  rows: Span
  narrow: WrittenOut
  /** -α/3 in those rows. A (3,1) slice of the fourth cumulant acts on the covariance as theta times a (2,1) slice does. */
  theta: Tensor
  /** n + 4 */
  N: number
}

/** `b` is the slice's rows. `dq` adds to z4 in those rows, and `dga` to the core's diagonal. */
export interface Sums {
  b: Tensor
  dq: Value
  dga: Value
}

/** What a term does at one layer, in the order of use. */
export interface Addition {
  /** Edits J, which multiplies the legs in the slice. It starts as K. */
  fold?: (J: WithRepair) => WithRepair
  /** The earliest source that `answer` is asked about. The newest always is. */
  nestFrom?: number
  answer?: (query: Query) => Query
  finish?: (sums: Sums) => Sums
}

export interface Birth {
  layer: PreActivations
  /** Over the plan's columns, with the gate d and the curvature e as the newborn has them. */
  neurons: Neurons
  G0: Tensor
  newborn: NewbornLegs
  core: NextCore
  /** A vector near the leading direction of the slice, to start a low-rank fit. */
  guess: Tensor
}
