import { pathOf } from '#shared/api/method'
import type { experimentMethods } from '#shared/api/experiments'
import { UserError } from '#shared/errors'
import { undoable } from '../../store/deletions'
import { deleteSweep, listSweeps } from '../../store/sweeps'
import { compareRuns, ratiosToBaseline, standings } from '../../experiments/compare'
import { decide } from '../../experiments/decide'
import { fit } from '../../experiments/fitting/fit'
import { runOnFreshMlps } from '../../experiments/fresh'
import { checkSweep, sweep } from '../../experiments/sweep'
import { startJob, type Handlers } from './handler'

export const experimentHandlers: Handlers<typeof experimentMethods> = {
  compare: ({ runIds, time }, host) => compareRuns(host, runIds, time),
  standings: ({ runIds, otherIds }, host) => standings(host, runIds, otherIds),
  ratiosToBaseline: ({ baselineId, runIds }, host) => ratiosToBaseline(host, baselineId, runIds),

  startFreshRuns: ({ queue, ...request }, host) =>
    startJob(host, { kind: 'fresh', title: 'Score on fresh MLPs', queue }, (services, watcher) =>
      runOnFreshMlps(services, request, watcher),
    ),

  startSweep: ({ queue, ...request }, host) => {
    checkSweep(host, request)
    const title = `Sweep ${request.axes.map(pathOf).join(', ')}`
    return startJob(host, { kind: 'sweep', title, queue }, (services, watcher) =>
      sweep(services, request, watcher),
    )
  },

  listSweeps: (_, { store }) => listSweeps(store),

  deleteSweep: ({ id }, { store, emit }) => {
    const request = listSweeps(store).find((each) => each.id === id)?.request
    if (!request) throw new UserError(`There is no sweep ${id}.`)
    const label = `the sweep of ${request.axes.map(pathOf).join(', ')} in ${request.pipeline.name}`
    const deletion = undoable(store, label, () => deleteSweep(store, id))
    emit({ type: 'runs' })
    return deletion
  },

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
