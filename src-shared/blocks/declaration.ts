/** What the window, the command line and the docs know of a block: plain data, with no body. */
import type { StoredArray } from '../array/stored'

export const PORT_TYPES = {
  network: 'weights, perhaps rotated, whitened or pruned',
  points: 'input rows',
  samples: 'sampled activations at every layer',
  estimate: 'layer means, with a sampling variance where there is one',
  propagationStep: 'steps that a propagation block takes at each layer',
  chainOptions: 'savings and fitted gains for a cumulant chain',
  samplingStep: 'steps that a forward pass takes at each layer',
  step: 'steps that only read and replace published values, and so fit both of those',
} as const
export type PortType = keyof typeof PORT_TYPES

export const FAMILIES = ['network', 'points', 'sampling', 'propagation', 'correction', 'blend'] as const
export type Family = (typeof FAMILIES)[number]

export interface PortDeclaration {
  name: string
  type: PortType
  optional: boolean
}

export interface NetworkShape {
  width: number
  depth: number
}

export type ParameterValue = number | boolean | string | StoredArray

/** The default of an array, which stands for the values that its block starts it with. */
export const START = 'start'

/** Set with zod's `.meta()` on each parameter. */
export interface ParameterHints {
  title: string
  description: string
  /** The slider's scale. */
  scale?: 'log'
  /** The slider's ends, where the valid range is much wider than the useful one. */
  range?: [number, number]
  /** The bill grows with it, so "fit to budget" can solve for it. */
  sizesBill?: boolean
}

export interface ParameterDeclaration extends ParameterHints {
  name: string
  kind: 'integer' | 'number' | 'boolean' | 'choice' | 'text' | 'array'
  default: Exclude<ParameterValue, StoredArray>
  minimum?: number
  maximum?: number
  multipleOf?: number
  choices?: string[]
}

export interface BlockHelp {
  summary: string
  /** LaTeX. */
  formula: string
  assumptions: string
  /** How the bill grows, in words, with n the width and L the depth. */
  cost: string
  /** Whose method it is. */
  source: string
}

export interface BlockDeclaration {
  type: string
  title: string
  family: Family
  help: BlockHelp
  parameters: ParameterDeclaration[]
  inputs: PortDeclaration[]
  /** A wire that names no port takes the first. */
  outputs: PortDeclaration[]
}
