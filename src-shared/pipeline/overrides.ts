/** Reading and changing one parameter by its `block.parameter` name. */
import type { StoredArray } from '../array/stored'
import type { ParameterDeclaration, ParameterValue } from '../blocks/declaration'
import type { Block, Catalogue } from '../blocks/define'
import { UserError } from '../errors'
import { parseNumber } from '../format'
import { arraysOf } from './arrays'
import type { FitRecord, Pipeline } from './file'
import { withFitRecords } from './fit-records'
import { PipelineError } from './validate'
import { splitWire } from './wiring'

interface FoundParameter {
  block: string
  declaration: ParameterDeclaration
  value: ParameterValue
}

export type Declared = ReadonlyMap<string, Pick<Block, 'declaration'>>

export function findParameter(pipeline: Pipeline, path: string, catalogue: Declared): FoundParameter {
  const { block: id, port: name } = splitWire(path)
  const parametersOf = (type: string): ParameterDeclaration[] | undefined =>
    catalogue.get(type)?.declaration.parameters
  if (!name) {
    const owner = pipeline.blocks.find(({ type }) => parametersOf(type)?.some(({ name }) => name === id))
    const hint = owner ? ` Did you mean ${owner.id}.${id}?` : ''
    throw new UserError(`Name a parameter as block.parameter, not "${id}".${hint}`)
  }
  const block = pipeline.blocks.find((candidate) => candidate.id === id)
  if (!block) {
    throw new UserError(
      `There is no block "${id}". The pipeline has: ${pipeline.blocks.map((b) => b.id).join(', ')}.`,
    )
  }
  const parameters = parametersOf(block.type)
  if (!parameters)
    throw new PipelineError({ block: id, message: `There is no block of type "${block.type}".` })
  const declaration = parameters.find((candidate) => candidate.name === name)
  if (!declaration) {
    const known = parameters.map((parameter) => parameter.name).join(', ') || 'none'
    throw new PipelineError({ block: id, message: `There is no parameter "${name}". It has: ${known}.` })
  }
  return { block: id, declaration, value: block.parameters[name] ?? declaration.default }
}

export function withParameter(pipeline: Pipeline, path: string, value: ParameterValue): Pipeline {
  const { block: id, port: name = '' } = splitWire(path)
  const blocks = pipeline.blocks.map((block) =>
    block.id === id ? { ...block, parameters: { ...block.parameters, [name]: value } } : block,
  )
  return { ...pipeline, blocks }
}

/** With an array that was read from a file. One that comes back unchanged was still trained where it was. */
export function withLoadedArray(
  pipeline: Pipeline,
  path: string,
  { array, fittedOn }: { array: StoredArray; fittedOn: FitRecord[] },
): Pipeline {
  const old = arraysOf(pipeline).get(path)
  const value = old?.sha256 === array.sha256 ? { ...old, shape: array.shape } : array
  return withFitRecords(withParameter(pipeline, path, value), fittedOn)
}

/** A value as typed, for a parameter of this kind. Text that does not fit stays text, for the validator to name. */
function parseParameter(text: string, { kind }: ParameterDeclaration): ParameterValue {
  if (kind === 'integer' || kind === 'number') return parseNumber(text) ?? text
  if (kind === 'boolean' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true'
  return text
}

/** `block.parameter=value`, as its two sides. */
export function splitSetting(setting: string): [path: string, text: string] {
  const [, path, text] = /^([^=]*)=(.*)$/s.exec(setting)?.map((part) => part.trim()) ?? []
  if (path === undefined) throw new UserError(`Write a setting as block.parameter=value, not "${setting}".`)
  return [path, text]
}

/** Applies settings of the form `block.parameter=value`. */
export function applyOverrides(
  pipeline: Pipeline,
  settings: readonly string[],
  catalogue: Catalogue,
): Pipeline {
  return settings.reduce((current, setting) => {
    const [path, text] = splitSetting(setting)
    const { declaration } = findParameter(current, path, catalogue)
    return withParameter(current, path, parseParameter(text, declaration))
  }, pipeline)
}
