/** Array parameters on their way between files and the store. */
import { basename } from 'node:path'
import type { FiledArray, LoadedArray } from '#shared/api/arrays'
import { pathOf, type ParameterRef } from '#shared/api/method'
import { sameShape } from '#shared/array/infer'
import {
  arrayLimits,
  findValues,
  shapeText,
  valuesOf,
  type ArrayValues,
  type StoredArray,
} from '#shared/array/stored'
import type { Catalogue } from '#shared/blocks/define'
import { UserError } from '#shared/errors'
import { formatInteger } from '#shared/format'
import { arraysOf } from '#shared/pipeline/arrays'
import type { FitRecord, Pipeline } from '#shared/pipeline/file'
import { withLoadedArray } from '#shared/pipeline/overrides'
import { arrayParametersOf } from '#shared/pipeline/parameters'
import { splitWire } from '#shared/pipeline/wiring'
import { allFinite, bytesOf, countOf, type StoredArray as FileArray } from '../files/arrays'
import { sha256 } from '../files/digest'
import { withArrayFile } from '../files/array-file'
import { npzBytes, withNpz } from '../files/npz'
import { readPipelineFile } from '../files/pipeline-file'
import { absolutePath } from '../files/user-paths'
import { keepArray } from '../store/arrays'
import type { Store } from '../store/store'

export function npzOf(arrays: Iterable<readonly [string, ArrayValues]>): Uint8Array {
  return npzBytes(
    Object.fromEntries([...arrays].map(([name, { shape, values }]) => [name, { shape, data: values }])),
  )
}

/** The .npz that goes beside a pipeline's file, with `block.parameter` for keys. */
export function packArrays(pipeline: Pipeline): Uint8Array | undefined {
  const arrays = [...arraysOf(pipeline)]
  if (arrays.length === 0) return undefined
  return npzOf(arrays.map(([path, array]) => [path, { shape: array.shape, values: valuesOf(array, path) }]))
}

const asFloat32 = (values: Awaited<ReturnType<FileArray['read']>>): Float32Array =>
  values instanceof Float32Array
    ? values
    : values instanceof BigInt64Array
      ? Float32Array.from(values, Number)
      : new Float32Array(values)

/**
 * Takes a pipeline's arrays from the .npz that it names. They are known by their content, so a block may have been
 * renamed. The store's own copy is no substitute for one that the file lacks: the user may have meant to change it.
 */
export async function unpackArrays(
  store: Store,
  wanted: Map<string, StoredArray>,
  name: string,
  npz: Uint8Array,
): Promise<void> {
  const left = new Map(wanted)
  const take = async (arrays: FileArray[]): Promise<void> => {
    for (const array of arrays) {
      const alike = [...left].filter(([, { shape }]) => sameShape(shape, array.shape))
      if (alike.length === 0) continue
      const values = asFloat32(await array.read())
      const hash = sha256(bytesOf(values))
      const found = alike.filter(([, each]) => each.sha256 === hash)
      if (found.length > 0) keepArray(store, { shape: array.shape, values })
      for (const [path] of found) left.delete(path)
    }
  }
  await withNpz(npz, take, name)
  if (left.size === 0) return
  const isKept = [...left.values()].every(findValues)
  throw new UserError(
    `${name} has been altered: it no longer holds ${[...left.keys()].join(', ')} as the pipeline recorded. ` +
      `To take what it holds now, give the command line --arrays ${name}.` +
      (isKept ? ' To go back to the recorded values, remove "arrays" from the pipeline\'s file.' : ''),
  )
}

/** What the pipeline file of the same name, if there is one, records of an array. */
function historyOf(path: string, hash: string, target: string): { from?: string; fittedOn: FitRecord[] } {
  const beside = path.replace(/\.\w+$/, '.json')
  let origin: Pipeline
  try {
    origin = readPipelineFile(beside)
  } catch {
    return { fittedOn: [] }
  }
  const [name, array] = [...arraysOf(origin)].find(([, { sha256 }]) => sha256 === hash) ?? []
  const records = (origin.fittedOn ?? []).filter(({ parameters }) => parameters.includes(name!))
  return { from: array?.from, fittedOn: records.map((record) => ({ ...record, parameters: [target] })) }
}

async function keepFiled(store: Store, path: string, array: FileArray, target: string): Promise<LoadedArray> {
  const { name, shape } = array
  const refuse = (cause: string): never => {
    throw new UserError(`Cannot load "${name}" from ${path}: ${cause}.`)
  }
  if (shape.length < 1 || shape.length > arrayLimits.axes)
    refuse(`an array has 1 to ${arrayLimits.axes} axes, and it has ${shape.length}`)
  if (countOf(shape) > arrayLimits.values)
    refuse(`it is ${shapeText(shape)}, over the limit of ${formatInteger(arrayLimits.values)} values`)
  const values = asFloat32(await array.read())
  if (!allFinite(values)) refuse('it holds a NaN, or a value that is infinite in float32')
  const { from = `loaded from ${basename(path)}`, fittedOn } = historyOf(
    absolutePath(path),
    sha256(bytesOf(values)),
    target,
  )
  return { array: keepArray(store, { shape, values }, from), fittedOn }
}

function listed(arrays: readonly FiledArray[]): string {
  const some = arrays.slice(0, 20).map(({ name, shape }) => `${name} (${shapeText(shape)})`)
  return [...some, ...(arrays.length > some.length ? ['…'] : [])].join(', ') || 'none'
}

/** With no `name`, the one that is named after the parameter, or the only one. */
export function loadArray(
  store: Store,
  { path, name, ...target }: ParameterRef & { path: string; name?: string },
): Promise<LoadedArray | { choices: FiledArray[] }> {
  return withArrayFile(absolutePath(path), async (arrays) => {
    const names = name === undefined ? [pathOf(target), target.parameter] : [name]
    const [chosen] = names.flatMap((wanted) => arrays.filter((array) => array.name === wanted))
    if (!chosen && (name !== undefined || arrays.length === 0))
      throw new UserError(`${path} has no array "${names[0]}". It has: ${listed(arrays)}.`)
    if (!chosen && arrays.length > 1) return { choices: arrays.map(({ name, shape }) => ({ name, shape })) }
    return keepFiled(store, path, chosen ?? arrays[0], pathOf(target))
  })
}

/** Sets one parameter to `FILE` or `FILE:NAME`. */
export async function setFromFile(
  store: Store,
  pipeline: Pipeline,
  target: string,
  text: string,
): Promise<Pipeline> {
  const [, path, name] = /^(.+?\.(?:npz|safetensors))(?::(.+))?$/is.exec(text) ?? []
  if (!path)
    throw new UserError(`${target} is an array. Set it to FILE.npz, FILE.npz:NAME or start, not "${text}".`)
  const { block, port: parameter = '' } = splitWire(target)
  const loaded = await loadArray(store, { block, parameter, path, name })
  if ('array' in loaded) return withLoadedArray(pipeline, target, loaded)
  throw new UserError(
    `Choose one of the arrays in ${path}, as ${target}=${path}:NAME. It has: ${listed(loaded.choices)}.`,
  )
}

/** Gives each array of a file to the parameter of its name: `block.parameter`, or the parameter's alone. */
export function loadArrays(
  store: Store,
  pipeline: Pipeline,
  catalogue: Catalogue,
  path: string,
): Promise<Pipeline> {
  const targets = arrayParametersOf(pipeline, catalogue)
  return withArrayFile(absolutePath(path), async (arrays) => {
    if (arrays.length === 0) throw new UserError(`${path} holds no arrays.`)
    let loaded = pipeline
    for (const filed of arrays) {
      const matches = targets
        .filter((target) => [pathOf(target), target.parameter].includes(filed.name))
        .map(pathOf)
      if (matches.length !== 1)
        throw new UserError(
          `${path} holds "${filed.name}", which names ${matches.length > 0 ? 'several' : 'none'} of the pipeline's arrays: ${(matches.length > 0 ? matches : targets.map(pathOf)).join(', ') || 'it has none'}. ` +
            `Rename it, or choose with --set BLOCK.PARAMETER=${path}:NAME.`,
        )
      loaded = withLoadedArray(loaded, matches[0], await keepFiled(store, path, filed, matches[0]))
    }
    return loaded
  })
}
