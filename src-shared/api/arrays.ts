/** A pipeline's array parameters. */
import { z } from 'zod'
import type { Shape } from '../array/program'
import type { StoredArray } from '../array/stored'
import { roundChoiceSchema } from '../contest/suite'
import { MAX_FILE_BYTES } from '../desktop'
import { pipelineSchema, type FitRecord, type Pipeline } from '../pipeline/file'
import { parameterRefSchema, returning, type ParameterRef } from './method'

export interface ArrayEntry extends ParameterRef {
  /** Null while it has its block's start. */
  stored: StoredArray | null
  /** Both are null where `problem` says why it cannot be used in this round. */
  shape: Shape | null
  /** The root mean square of its values. */
  rms: number | null
  problem: string | null
}

export interface FiledArray {
  name: string
  shape: Shape
}

export interface LoadedArray {
  /** The value for the parameter. */
  array: StoredArray
  /** The MLPs that it was trained on, where a pipeline file beside it tells. They belong in the pipeline's `fittedOn`. */
  fittedOn: FitRecord[]
}

const pathSchema = z.string().max(4096)

export const arrayMethods = {
  listArrays: returning<ArrayEntry[]>()(z.object({ pipeline: pipelineSchema, round: roundChoiceSchema })),
  /**
   * Reads one array of an .npz or .safetensors file into the store, and gives the value for the parameter. With no
   * `name`, it is the one named after the parameter, or the only one. Failing that, it gives those to choose from.
   */
  loadArray: returning<LoadedArray | { choices: FiledArray[] }>()(
    parameterRefSchema.extend({ path: pathSchema, name: z.string().max(1000).optional() }),
  ),
  /** Reads a pipeline file's text, or says what is wrong with it. `arrays` is the .npz that it names, in base64. */
  readPipeline: returning<Pipeline>()(
    z.object({
      text: z.string().max(8_000_000),
      arrays: z
        .string()
        .max(1.5 * MAX_FILE_BYTES)
        .optional(),
    }),
  ),
  /** The .npz that goes beside the pipeline's file, in base64. Null if it has no arrays. */
  packArrays: returning<string | null>()(z.object({ pipeline: pipelineSchema })),
}
