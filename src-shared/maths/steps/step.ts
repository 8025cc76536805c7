/** A step reads the values that a block publishes at each layer, and may replace some. docs/steps.md explains it. */
import type { Tensor, Value } from '../../array'
import { UserError } from '../../errors'

export interface ValueDescription {
  meaning: string
  isReplaceable: boolean
}

/** One layer, as far as its block has come. A value that nothing reads costs nothing. */
export interface Layer {
  /** From 0. */
  index: number
  /** [in][out], as the network has them. */
  weights: Tensor
  /** In the network's own neuron order and scale. A neuron that the block skips has 0. */
  values: Readonly<Record<string, Tensor>>
  /** The same as the block holds them: perhaps sorted, pruned and rescaled. They cost nothing to read. */
  held: Readonly<Record<string, Tensor>>
  /** Puts an axis, by default the last, from the block's neuron order into the network's. */
  restore: (x: Tensor, axis?: number) => Tensor
  /** The reverse. */
  arrange: (x: Tensor, axis?: number) => Tensor
  about: Readonly<Record<string, ValueDescription>>
  /** The step's own, for as long as one block runs. What it puts here is still here at the next layer. */
  state: Record<string, Tensor | undefined>
}

/** Gives the value to use in place of the block's own, or undefined to leave it. One number stands for every entry. */
export type Replacer = (layer: Layer) => Value | undefined

export interface Step {
  /** By the name of the value. */
  replace?: Record<string, Replacer>
  /** The same for the value as the block holds it, which spares the sorting and rescaling. */
  replaceHeld?: Record<string, Replacer>
  /** Those of its values that it replaces only in a block that lets it. Any other is a fault in the wiring. */
  ifPublished?: readonly string[]
}

/** A step that sees each layer once the steps before it have finished with it. */
export const reader = (read: (layer: Layer) => void): Step => ({
  replace: { estimate: (layer) => void read(layer) },
})

/** A step does not fit the block that it is wired into. */
export class StepError extends UserError {}
