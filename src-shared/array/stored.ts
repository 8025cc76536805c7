/** Arrays that are named by their content. A name means the same wherever it is found, so one list of sources serves a process. */
import { z } from 'zod'
import { UserError } from '../errors'
import type { Shape } from './program'

/** In one array, and in all those of a pipeline. As float32 they fit the grader's archive. */
export const arrayLimits = { values: 12_000_000, axes: 6 } as const

/** In C order. Nothing may write to the values, which are shared. */
export interface ArrayValues {
  shape: Shape
  values: Float32Array
}

export const storedArraySchema = z.strictObject({
  shape: z.array(z.int().min(0)).min(1).max(arrayLimits.axes),
  /** Of its values, as little-endian float32. */
  sha256: z.hash('sha256'),
  /** Where it was trained or read, in words. */
  from: z.string().max(300).optional(),
})
export type StoredArray = z.output<typeof storedArraySchema>

export type ArraySource = (sha256: string) => Float32Array | undefined

const sources = new Set<ArraySource>()

/** Gives the function that withdraws it. */
export function offerArrays(source: ArraySource): () => void {
  sources.add(source)
  return () => void sources.delete(source)
}

export function findValues({ sha256 }: StoredArray): Float32Array | undefined {
  for (const source of sources) {
    const values = source(sha256)
    if (values) return values
  }
  return undefined
}

export function valuesOf(array: StoredArray, name: string): Float32Array {
  const values = findValues(array)
  if (values) return values
  throw new UserError(
    `The values of ${name} are not in this Whetstone's store. Open the pipeline's file with its .npz beside it, or load them again.`,
  )
}

export const shapeText = (shape: Shape): string => shape.join('×') || 'one number'
