import type { experimentMethods } from '#shared/api/experiments'
import { compareRuns, ratiosToBaseline, standings } from '../../experiments/compare'
import { decide } from '../../experiments/decide'
import { fit } from '../../experiments/fitting/fit'
import { runOnFreshMlps } from '../../experiments/fresh'
import { startJob, type Handlers } from './handler'
import { studyHandlers } from './studies'

export const experimentHandlers: Handlers<typeof experimentMethods> = {
  ...studyHandlers,
  compare: ({ runIds, time }, host) => compareRuns(host, runIds, time),
  standings: ({ runIds, otherIds }, host) => standings(host, runIds, otherIds),
  ratiosToBaseline: ({ baselineId, runIds }, host) => ratiosToBaseline(host, baselineId, runIds),

  startFreshRuns: ({ queue, ...request }, host) =>
    startJob(host, { kind: 'fresh', title: 'Score on fresh MLPs', queue }, (services, watcher) =>
      runOnFreshMlps(services, request, watcher),
    ),

  startFit: ({ queue, ...request }, host) =>
    startJob(host, { kind: 'fit', title: `Fit ${request.pipeline.name}`, queue }, (services, watcher) =>
      fit(services, request, watcher),
    ),

  startDecide: ({ queue, ...request }, host) => {
    const title = `${request.challenger.name} against ${request.baseline.name}`
    return startJob(host, { kind: 'decide', title, queue }, (services, watcher) =>
      decide(services, request, watcher),
    )
  },
}
