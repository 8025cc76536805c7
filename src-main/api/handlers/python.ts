import type { pythonMethods } from '#shared/api/python'
import { pythonPipeline } from '#shared/pipeline/python'
import { allowPython } from '../../own-blocks/python/bind'
import type { Handlers } from './handler'

export const pythonHandlers: Handlers<typeof pythonMethods> = {
  openPython: ({ path }, host) => pythonPipeline(allowPython(host, path).path),
}
