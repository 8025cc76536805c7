/** A pipeline's published values, by names such as `chain.skew`. Listing, keeping and swapping them are all steps. */
import { formula } from '../array'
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

export const canSwap = ({ isShared, isReplaceable }: PublishedValue): boolean => isShared && isReplaceable

function noSuchValue(name: string, names: readonly string[]): UserError {
  return new UserError(`There is no value "${name}". The pipeline publishes: ${names.join(', ') || 'none'}.`)
}

/** The block may be left out where only one has the value. */
export function valueNamed(text: string, published: readonly PublishedValue[]): PublishedValue {
  const found = published.filter(({ name, value }) => [name, value].includes(text.trim()))
  if (found.length === 1) return found[0]
  if (found.length > 1)
    throw new UserError(
      `Several blocks publish "${text}". Choose ${found.map(({ name }) => name).join(' or ')}.`,
    )
  throw noSuchValue(
    text,
    published.map(({ name }) => name),
  )
}

/** Something to take from each layer of a block. */
export interface Reading {
  name: string
  block: string
  /** The published value that it is, unless it is a formula. */
  value?: string
  /** It throws a `UserError` at a layer that lacks what it needs. */
  read: (layer: Layer) => Tensor
}

/** From a value's name, or from `NAME=FORMULA` over one block's values. NAME may begin with that block. */
export function readingOf(text: string, published: readonly PublishedValue[]): Reading {
  const [, name, prefix, expression] = /^\s*((?:([\w-]+)\.)?[\w-]+)\s*=(?!=)(.*)$/s.exec(text) ?? []
  if (!name) {
    if (/[^\w\s.-]/.test(text)) throw new UserError(`A formula needs a name, as in "feature=${text}".`)
    const { block, value } = valueNamed(text, published)
    return { name: text, block, value, read: ({ values }) => values[value] }
  }
  const blocks = [...new Set(published.map(({ block }) => block))]
  const block = prefix ?? (blocks.length === 1 ? blocks[0] : undefined)
  if (!block || !blocks.includes(block)) {
    if (blocks.length === 0) throw noSuchValue(name, [])
    const choices = blocks.map((each) => `${each}.${name.split('.').at(-1)}`)
    throw new UserError(
      `Begin a formula's name with the block whose values it reads: ${choices.join(' or ')}.`,
    )
  }
  const read: Reading['read'] = ({ values, weights: W, index }) =>
    formula(expression, { ...values, W, width: W.shape[0], layer: index + 1 })
  return { name, block, read }
}

export interface Probing {
  /** Each becomes one of the program's `results` at every layer that has it, in the network's own order and scale. */
  keep?: readonly string[]
  /** The same for whatever can be made of a layer's values. */
  read?: readonly Reading[]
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
  { keep = [], read = [], swap = [] }: Probing,
): Program {
  const results: Record<string, Tensor> = {}
  const seen = new Set<string>()
  const faults = new Map<Reading, UserError[]>(read.map((reading) => [reading, []]))
  const take = (reading: Reading, layer: Layer): void => {
    try {
      results[keyOf({ name: reading.name, layer: layer.index + 1 })] = reading.read(layer)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      faults.get(reading)!.push(error)
    }
  }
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
    reader((layer) => {
      const { index, about, values } = layer
      for (const reading of read) if (reading.block === block) take(reading, layer)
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
  if (unknown !== undefined) throw noSuchValue(unknown, [...seen])
  const unread = [...faults.values()].find(({ length }) => length === round.depth)
  if (unread) throw unread[round.depth >> 1]
  return program
}
