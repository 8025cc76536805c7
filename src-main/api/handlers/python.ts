import type { pythonMethods } from '#shared/api/python'
import { openPython, openPythonCopy, pythonFiles } from '../../experiments/python/files'
import { findGrader } from '../../interop/harness/grader'
import type { Handlers } from './handler'

export const pythonHandlers: Handlers<typeof pythonMethods> = {
  openPython: ({ path }, host) => openPython(host, path),
  openPythonCopy: ({ name, base64 }, host) => openPythonCopy(host, name, Buffer.from(base64, 'base64')),
  pythonFiles: ({ pipeline }, host) => pythonFiles(host, pipeline),

  startMeasure: (request, host) =>
    host.jobs.start('measure', `Bill ${request.pipeline.name}`, async (watcher) =>
      (await import('../../experiments/python/measure')).measure(host, request, watcher),
    ),

  hasGrader: async (_, { home }) => (await findGrader(home)) !== null,

  startRehearse: (request, host) =>
    host.jobs.start('rehearse', `Check ${request.pipeline.name}`, async (watcher) =>
      (await import('../../experiments/python/rehearse')).rehearse(host, request, watcher),
    ),
}
