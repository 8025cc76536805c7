/** The values of array parameters, kept among the store's files by their hash. */
import { LRUCache } from 'lru-cache'
import {
  arrayLimits,
  findValues,
  offerArrays,
  shapeText,
  type ArrayValues,
  type StoredArray,
} from '#shared/array/stored'
import { UserError } from '#shared/errors'
import { formatInteger } from '#shared/format'
import { arraysOf } from '#shared/pipeline/arrays'
import type { Pipeline } from '#shared/pipeline/file'
import { allFinite, bytesOf, countOf } from '../files/arrays'
import '../files/shipped-arrays'
import { keepFile, readFile } from './files'
import type { Store } from './store'

const isKept = (store: Store, hash: string): boolean =>
  store.get('SELECT 1 FROM files WHERE hash = :hash', { hash }) !== undefined

/** Lets pipelines that are traced in this process use the store's arrays. Gives the function that ends that. */
export function offerArraysOf(store: Store): () => void {
  const recent = new LRUCache<string, Float32Array>({
    maxSize: 2 * arrayLimits.values,
    sizeCalculation: ({ length }) => length + 1,
  })
  return offerArrays((hash) => {
    if (!recent.has(hash) && isKept(store, hash)) {
      const { buffer, length } = readFile(store, { name: `the array ${hash.slice(0, 8)}`, hash })
      if (length % 4 === 0) recent.set(hash, new Float32Array(buffer))
    }
    return recent.get(hash)
  })
}

/** Gives the value for a pipeline's parameter. `from` says where it was trained or read. */
export function keepArray(store: Store, { shape, values }: ArrayValues, from?: string): StoredArray {
  if (values.length !== countOf(shape) || values.length > arrayLimits.values)
    throw new UserError(
      `An array of ${shapeText(shape)} needs as many values, and at most ${formatInteger(arrayLimits.values)}. This has ${formatInteger(values.length)}.`,
    )
  if (!allFinite(values)) throw new UserError('An array must hold finite numbers alone.')
  return {
    shape: [...shape],
    sha256: keepFile(store, bytesOf(values)),
    ...(from && { from: from.slice(0, 300) }),
  }
}

/** For whatever stores a pipeline. A preset's arrays are copied in, since a later release may ship others. */
export function keepArraysOf(store: Store, pipeline: Pipeline): void {
  for (const array of arraysOf(pipeline).values()) {
    const values = !isKept(store, array.sha256) && findValues(array)
    if (values) keepFile(store, bytesOf(values))
  }
}
