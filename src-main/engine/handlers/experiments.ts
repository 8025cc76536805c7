import type { experimentMethods } from '#shared/api/experiments'
import { deleteSweep, listSweeps } from '../../store/sweeps'
import { compareRuns, ratiosToBaseline } from '../compare'
import { decide } from '../decide'
import { fit } from '../fitting/fit'
import { checkSweep, pathOf, sweep } from '../sweep'
import type { Handlers } from './handler'

export const experimentHandlers: Handlers<typeof experimentMethods> = {
  compare: ({ runIds }, host) => compareRuns(host, runIds),
  ratiosToBaseline: ({ baselineId, runIds }, host) => ratiosToBaseline(host, baselineId, runIds),

  startSweep: (request, host) => {
    checkSweep(host, request)
    const title = `Sweep ${request.axes.map(pathOf).join(', ')}`
    return host.jobs.start('sweep', title, (watcher) => sweep(host, request, watcher))
  },

  listSweeps: (_, { store }) => listSweeps(store),

  deleteSweep: ({ id }, { store, emit }) => {
    deleteSweep(store, id)
    emit({ type: 'runs' })
    return null
  },

  startFit: (request, host) =>
    host.jobs.start('fit', `Fit ${request.pipeline.name}`, (watcher) => fit(host, request, watcher)),

  startDecide: (request, host) => {
    const title = `${request.challenger.name} against ${request.baseline.name}`
    return host.jobs.start('decide', title, (watcher) => decide(host, request, watcher))
  },
}
