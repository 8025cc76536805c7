import type { arrayMethods } from '#shared/api/arrays'
import { listArrays, readPipeline } from '../../experiments/arrays'
import { bytesOf } from '../../files/arrays'
import { loadArray, packArrays } from '../../interop/arrays'
import type { Handlers } from './handler'

export const arrayHandlers: Handlers<typeof arrayMethods> = {
  listArrays: (subject, host) => listArrays(host, subject),
  loadArray: (request, { store }) => loadArray(store, request),
  readPipeline: ({ text, arrays }, host) =>
    readPipeline(host, text, arrays === undefined ? undefined : Buffer.from(arrays, 'base64')),

  packArrays: ({ pipeline }) => {
    const npz = packArrays(pipeline)
    return npz ? bytesOf(npz).toString('base64') : null
  },
}
