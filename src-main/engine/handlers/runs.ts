import type { runMethods } from '#shared/api/runs'
import { annotateRun, deleteRuns, getRun, listRuns } from '../../store/runs'
import { blockErrors, neuronErrors } from '../inspect'
import { replayLadder } from '../ladder'
import { rescore } from '../rescore'
import { runPipeline } from '../runs'
import type { Handlers } from './handler'

export const runHandlers: Handlers<typeof runMethods> = {
  startRun: (request, host) =>
    host.jobs.start('run', request.name || request.pipeline.name, async (watcher) => {
      const { id, score } = await runPipeline(host, request, watcher)
      return { runId: id, score }
    }),

  startLadder: (conditions, host) =>
    host.jobs.start('ladder', "The write-up's ladder", async (watcher) => ({
      runIds: (await replayLadder(host, conditions, watcher)).map(({ id }) => id),
    })),

  rescore: (request, host) => rescore(host, request),
  neuronErrors: ({ subject, mlp, block }, host) => neuronErrors(host, subject, mlp, block),
  blockErrors: ({ subject, block }, host) => blockErrors(host, subject, block),
  listRuns: (_, { store }) => listRuns(store),
  getRun: ({ id }, { store }) => getRun(store, id),

  annotateRun: ({ id, ...change }, { store, emit }) => {
    const summary = annotateRun(store, id, change)
    emit({ type: 'runs' })
    return summary
  },

  deleteRuns: ({ ids }, { store, emit }) => {
    deleteRuns(store, ids)
    emit({ type: 'runs' })
    return null
  },
}
