import { z } from 'zod'

export interface Method<Schema extends z.ZodType, Result> {
  input: Schema
  /** Never set: it only carries the result's type. */
  result?: Result
}

/** `returning<Result>()(schema)` declares a method. */
export function returning<Result>(): <Schema extends z.ZodType>(input: Schema) => Method<Schema, Result> {
  return (input) => ({ input })
}

export const noInput = z.object({})
export const idSchema = z.int().positive()
export const nameSchema = z.string().max(200)
export const noteSchema = z.string().max(10_000)
/**
 * The Valkey or Redis server whose workers do a job; left out, this machine does it. An address may hold a
 * password, so it is no part of any request that is stored.
 */
export const queueField = { queue: z.string().max(2048).optional() }
/** One parameter of one block in a pipeline. */
export const parameterRefSchema = z.object({ block: nameSchema, parameter: nameSchema })
export type ParameterRef = z.output<typeof parameterRefSchema>

export const pathOf = ({ block, parameter }: ParameterRef): string => `${block}.${parameter}`
