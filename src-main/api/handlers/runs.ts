import type { runMethods } from '#shared/api/runs'
import { annotateRun, deleteRuns, getRun, listRuns } from '../../store/runs'
import { blockErrors, neuronErrors } from '../../experiments/inspect'
import { replayLadder } from '../../experiments/ladder'
import { rescore } from '../../experiments/rescore'
import { runPipeline } from '../../experiments/runs'
import { startJob, type Handlers } from './handler'

export const runHandlers: Handlers<typeof runMethods> = {
  startRun: ({ queue, ...request }, host) => {
    const title = request.name || request.pipeline.name
    return startJob(host, { kind: 'run', title, queue }, async (services, watcher) => {
      const { id, score } = await runPipeline(services, request, watcher)
      return { runId: id, score }
    })
  },

  startLadder: ({ queue, ...conditions }, host) =>
    startJob(host, { kind: 'ladder', title: "The write-up's ladder", queue }, async (services, watcher) => ({
      runIds: (await replayLadder(services, conditions, watcher)).map(({ id }) => id),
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
