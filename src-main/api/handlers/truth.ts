import type { Progress } from '#shared/api/job'
import type { truthMethods } from '#shared/api/truth'
import { describeMlps } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { undoable } from '../../store/deletions'
import { withQueue } from '../../runtime/cluster/with-queue'
import { deleteTruths, listTruths } from '../../truth/inventory'
import { forgetBake, listUnfinishedBakes } from '../../truth/unfinished'
import { bake } from '../../experiments/bake'
import { startJob, type Handlers } from './handler'

export const truthHandlers: Handlers<typeof truthMethods> = {
  estimateBake: async ({ queue, ...target }, host) => {
    // Nothing can stop this call, so it gives up where a bake would wait for its cluster.
    const waiting = new AbortController()
    const giveUp = ({ label }: Progress): void => waiting.abort(new UserError(`${label}.`))
    const { estimate } = await withQueue(host, queue, { progress: giveUp }, (services) =>
      bake(
        services,
        { ...target, dryRun: true, withValues: false },
        { signal: waiting.signal, progress: () => {} },
      ),
    )
    return estimate!
  },

  startBake: ({ queue, ...request }, host) => {
    const title = `Ground truth for ${describeMlps(request.suite.mlps)}`
    return startJob(host, { kind: 'bake', title, queue }, (services, watcher) =>
      bake(services, request, watcher),
    )
  },

  listUnfinishedBakes: (_, { store }) => listUnfinishedBakes(store),

  forgetBake: ({ id }, { store }) => {
    forgetBake(store, id)
    return null
  },

  listTruths: (_, { store }) => listTruths(store),

  deleteTruths: ({ keys }, { store }) =>
    undoable(store, `the truth of ${formatCount(keys.length, 'MLP')}`, () => deleteTruths(store, keys)),

  clusterStatus: async ({ queue }) => (await import('../../runtime/cluster/status')).clusterStatus(queue),
}
