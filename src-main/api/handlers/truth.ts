import type { Progress } from '#shared/api/job'
import type { truthMethods, TruthSummary } from '#shared/api/truth'
import { describeMlps } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { undoable } from '../../store/deletions'
import { withQueue } from '../../runtime/cluster/with-queue'
import { ensureTruth, estimateBake } from '../../truth/ensure'
import { deleteTruths, listTruths } from '../../truth/inventory'
import { resolveSuite } from '../../experiments/suites'
import { startJob, type Handlers } from './handler'

export const truthHandlers: Handlers<typeof truthMethods> = {
  estimateBake: ({ suite, truth, backend, queue }, host) => {
    // Nothing can stop this call, so it gives up where a bake would wait for its cluster.
    const waiting = new AbortController()
    const giveUp = ({ label }: Progress): void => waiting.abort(new UserError(`${label}.`))
    const watcher = { signal: waiting.signal, progress: () => {} }
    return withQueue(host, queue, { progress: giveUp }, async (services) => {
      const { members } = await resolveSuite(services, suite, watcher)
      return estimateBake(
        members.map(({ mlp }) => mlp),
        truth,
        { ...services, backend, signal: watcher.signal },
      )
    })
  },

  startBake: ({ suite, truth, backend, queue }, host) => {
    const title = `Ground truth for ${describeMlps(suite.mlps)}`
    return startJob(host, { kind: 'bake', title, queue }, async (services, watcher) => {
      const { members } = await resolveSuite(services, suite, watcher)
      const ready: TruthSummary[] = []
      const result = (): { mlps: TruthSummary[] } => ({ mlps: ready.filter(Boolean) })
      await ensureTruth(
        members.map(({ mlp }) => mlp),
        truth,
        {
          ...services,
          backend,
          signal: watcher.signal,
          onProgress: watcher.progress,
          onTruth(index, { noiseFloors, samples }) {
            ready[index] = { name: members[index].name, noiseFloor: noiseFloors.at(-1)!, samples }
            watcher.partial?.(result)
          },
        },
      )
      return result()
    })
  },

  listTruths: (_, { store }) => listTruths(store),

  deleteTruths: ({ keys }, { store }) =>
    undoable(store, `the truth of ${formatCount(keys.length, 'MLP')}`, () => deleteTruths(store, keys)),

  clusterStatus: async ({ queue }) => (await import('../../runtime/cluster/status')).clusterStatus(queue),
}
