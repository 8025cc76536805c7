/** Importing this offers the presets' trained arrays. Each is read when it is first traced. */
import { existsSync, readFileSync } from 'node:fs'
import { offerArrays } from '#shared/array/stored'
import { resourcePath } from '../paths'

export const shippedArrayPath = (sha256: string): string => resourcePath('arrays', `${sha256}.f32`)

const read = new Map<string, Float32Array>()

offerArrays((sha256) => {
  const path = shippedArrayPath(sha256)
  if (!read.has(path) && existsSync(path))
    read.set(path, new Float32Array(new Uint8Array(readFileSync(path)).buffer))
  return read.get(path)
})
