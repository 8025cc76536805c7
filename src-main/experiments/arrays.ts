/** A pipeline's arrays, as its blocks take them in one round, and its files. */
import writeFileAtomic from 'write-file-atomic'
import type { ArrayEntry } from '#shared/api/arrays'
import { pathOf, type ParameterRef } from '#shared/api/method'
import { findValues, type ArrayValues } from '#shared/array/stored'
import { resolveRound } from '#shared/contest/rounds'
import { dot } from '#shared/contest/statistics'
import type { RoundChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { arraysOf } from '#shared/pipeline/arrays'
import { parsePipeline, type Pipeline } from '#shared/pipeline/file'
import { arrayParametersOf, parameterValues } from '#shared/pipeline/parameters'
import { PipelineError } from '#shared/pipeline/validate'
import { bytesOf } from '../files/arrays'
import { writePipelineFile } from '../files/pipeline-file'
import { absolutePath, writing } from '../files/user-paths'
import { npzOf, packArrays, unpackArrays } from '../interop/arrays'
import { catalogueFor } from '../own-blocks/recorded'
import type { Services } from '../runtime/services'

interface Subject {
  pipeline: Pipeline
  round: RoundChoice
}

function valuesFor(services: Services, { pipeline, round, ...ref }: Subject & ParameterRef): ArrayValues {
  return parameterValues(pipeline, pathOf(ref), resolveRound(round), catalogueFor(services, pipeline))
}

/** A copy, which the caller may write to. */
export function readArray(services: Services, request: Subject & ParameterRef): ArrayValues {
  const { shape, values } = valuesFor(services, request)
  return { shape, values: values.slice() }
}

export function listArrays(services: Services, subject: Subject): ArrayEntry[] {
  const { pipeline } = subject
  return arrayParametersOf(pipeline, catalogueFor(services, pipeline)).map((ref) => {
    const entry = { ...ref, stored: arraysOf(pipeline).get(pathOf(ref)) ?? null }
    try {
      const { shape, values } = valuesFor(services, { ...subject, ...ref })
      return { ...entry, shape, rms: Math.sqrt(dot(values, values) / (values.length || 1)), problem: null }
    } catch (error) {
      if (!(error instanceof PipelineError)) throw error
      return { ...entry, shape: null, rms: null, problem: error.problem.message }
    }
  })
}

export async function saveArrays(
  services: Services,
  { path, ...subject }: Subject & { path: string },
): Promise<null> {
  const { pipeline } = subject
  const refs = arrayParametersOf(pipeline, catalogueFor(services, pipeline))
  if (refs.length === 0) throw new UserError(`${pipeline.name} has no arrays.`)
  if (!/\.npz$/i.test(path)) throw new UserError(`${path} must end in .npz.`)
  const npz = npzOf(refs.map((ref) => [pathOf(ref), valuesFor(services, { ...subject, ...ref })]))
  await writing(path, () => writeFileAtomic(absolutePath(path), bytesOf(npz)))
  return null
}

export async function savePipeline(
  pipeline: Pipeline,
  to: string,
): Promise<{ path: string; arrays: string | null }> {
  const path = absolutePath(to)
  return { path, arrays: await writing(to, () => writePipelineFile(path, pipeline, packArrays(pipeline))) }
}

/** From a page. A browser has the .npz only if the user chose it too, and otherwise the store must have the arrays. */
export async function readPipeline({ store }: Services, text: string, npz?: Uint8Array): Promise<Pipeline> {
  const { arrays: name, ...pipeline } = parsePipeline(text)
  const wanted = arraysOf(pipeline)
  if (npz) await unpackArrays(store, wanted, name ?? 'The .npz', npz)
  else if (name && ![...wanted.values()].every(findValues))
    throw new UserError(`Its arrays are in ${name}. Choose both files at once.`)
  return pipeline
}
