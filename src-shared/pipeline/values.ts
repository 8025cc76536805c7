/** A pipeline's published values, by names such as `chain.skew`. Listing, keeping and swapping them are all steps. */
import type { Program, Shape } from '../array/program'
import { input, type Tensor } from '../array/trace'
import { builtInBlocks } from '../blocks'
import type { Catalogue } from '../blocks/define'
import type { Round } from '../contest/rounds'
import { UserError } from '../errors'
import { SHARED_VALUES } from '../maths/steps/shared-values'
import { reader, type Layer, type Step, type ValueDescription } from '../maths/steps/step'
import { compile } from './compile'
import type { Pipeline } from './file'

export interface PublishedValue extends ValueDescription {
  /** `block.value` */
  name: string
  block: string
  value: string
  /** It means the same in every block, so a sample can check it. */
  isShared: boolean
  /** Those that have it, counted from 1, and its shape at each. */
  layers: number[]
  shapes: Shape[]
  /** The least that holds it at every layer. */
  shape: Shape
}

/** One value at one layer, counted from 1. */
export interface ValueAt {
  name: string
  layer: number
}

/** Its name among a program's `results` if it is kept, and as an input if it is swapped. */
export const keyOf = ({ name, layer }: ValueAt): string => `${name}@${layer}`

/** Of each block that the output is wired to, in the order in which they run. */
export function publishedValues(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue = builtInBlocks,
): PublishedValue[] {
  const found = new Map<string, PublishedValue>()
  const list = (block: string, { index, about, values }: Layer): void => {
    for (const [value, description] of Object.entries(about)) {
      const [name, { shape }] = [`${block}.${value}`, values[value]]
      const known = found.get(name)
      found.set(name, {
        ...{ name, block, value, ...description, isShared: value in SHARED_VALUES },
        layers: [...(known?.layers ?? []), index + 1],
        shapes: [...(known?.shapes ?? []), shape],
        shape: shape.map((length, axis) => Math.max(length, known?.shape[axis] ?? 0)),
      })
    }
  }
  compile(pipeline, round, catalogue, { stepsFor: (block) => [reader((layer) => list(block, layer))] })
  return [...found.values()]
}

export interface Probing {
  /** Each becomes one of the program's `results` at every layer that has it, in the network's own order and scale. */
  keep?: readonly string[]
  /** Each is replaced, after the pipeline's own steps, by an input in the network's own order and scale. */
  swap?: readonly ValueAt[]
}

/**
 * A program to run, never to bill or export. Its output has the hash that `compile` gives it, and so has every
 * node before a swap.
 */
export function compileProbed(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
  { keep = [], swap = [] }: Probing,
): Program {
  const results: Record<string, Tensor> = {}
  const seen = new Set<string>()
  const swapper = (name: string, value: string, layer: number): Step => ({
    replace: {
      [value]: ({ index, values }) =>
        index + 1 === layer ? input(keyOf({ name, layer }), values[value].shape) : undefined,
    },
  })
  const stepsFor = (block: string): Step[] => [
    ...swap.flatMap(({ name, layer }) =>
      name.startsWith(`${block}.`) ? [swapper(name, name.slice(block.length + 1), layer)] : [],
    ),
    reader(({ index, about, values }) => {
      for (const value of Object.keys(about)) {
        const name = `${block}.${value}`
        seen.add(name)
        if (keep.includes(name)) results[keyOf({ name, layer: index + 1 })] = values[value]
      }
    }),
  ]
  const stray = swap.find(({ layer }) => !Number.isInteger(layer) || layer < 1 || layer > round.depth)
  if (stray) throw new UserError(`There is no layer ${stray.layer}. They run from 1 to ${round.depth}.`)
  const program = compile(pipeline, round, catalogue, { stepsFor, results })
  const unknown = [...keep, ...swap.map(({ name }) => name)].find((name) => !seen.has(name))
  if (unknown === undefined) return program
  throw new UserError(
    `There is no value "${unknown}". The pipeline publishes: ${[...seen].join(', ') || 'none'}.`,
  )
}
