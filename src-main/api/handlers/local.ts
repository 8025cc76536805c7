import { resolve } from 'node:path'
import type { localMethods } from '#shared/api/local'
import { pipelineText } from '#shared/pipeline/file'
import type * as Arrays from '../../experiments/arrays'
import { homeBlockFolder, isTrusted, trust } from '../../own-blocks/folders'
import { keepArray, keepArraysOf } from '../../store/arrays'
import type { Handlers, Host } from './handler'

const arrays = (): Promise<typeof Arrays> => import('../../experiments/arrays')

const workEnds = new WeakMap<Host, AbortController>()

export const localHandlers: Handlers<typeof localMethods> = {
  resolvePipeline: async (choice, host) =>
    (await import('../../experiments/resolve-pipeline')).resolvePipeline(host, choice),

  savePipeline: async ({ pipeline, path }) => (await arrays()).savePipeline(pipeline, path),

  printPipeline: ({ pipeline }, { store }) => {
    keepArraysOf(store, pipeline)
    return pipelineText(pipeline)
  },

  keepArray: ({ from, ...array }, { store }) => keepArray(store, array, from),
  readArray: async (request, host) => (await arrays()).readArray(host, request),
  saveArrays: async (request, host) => (await arrays()).saveArrays(host, request),

  startExport: (request, host) =>
    host.jobs.start('export', `Export ${request.pipeline.name}`, async (watcher) =>
      (await import('../../experiments/export')).exportPipeline(host, request, watcher),
    ),

  trustFolder: ({ folder }, { home }) => {
    trust(home, folder)
    return null
  },

  writeBlock: async ({ name, folder: chosen }, { home }) => {
    const { scaffoldBlock } = await import('../../own-blocks/scaffold')
    const folder = resolve(chosen ?? homeBlockFolder(home))
    return { path: scaffoldBlock(name, folder), folder, trusted: isTrusted(home, folder) }
  },

  startPredict: (request, host) =>
    host.jobs.start('predict', `Predict with ${request.pipeline.name}`, async (watcher) =>
      (await import('../../experiments/predictions')).predictions(host, request, watcher),
    ),

  startWork: ({ queue }, host) => {
    const end = new AbortController()
    workEnds.set(host, end)
    return host.jobs.start('work', 'Work for a cluster', async ({ signal, progress }) => {
      const { lendCores } = await import('../../experiments/lend-cores')
      return lendCores(host, queue, { signal: AbortSignal.any([signal, end.signal]), progress })
    })
  },

  endWork: (_, host) => {
    workEnds.get(host)?.abort()
    return null
  },
}
