import { setMaxListeners } from 'node:events'
import type { ClusterWorker } from '#shared/api/truth'
import { formatCount, formatInteger } from '#shared/format'
import { work } from '../runtime/cluster/worker'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { forwardsIn } from '../truth/tasks/forwards'

/** Works for the cluster at `queue` until the watcher's signal stops it. */
export function lendCores(
  { pool }: Services,
  queue: string,
  { signal, progress }: Watcher,
): Promise<ClusterWorker> {
  setMaxListeners(0, signal)
  pool.warm(pool.size)
  return work(queue, pool, {
    signal,
    forwardsIn,
    onStatus({ busy, cores, tasksDone, forwardsPerSecond }, isConnected) {
      const working = `${busy} of ${formatCount(cores, 'core')} busy, ${formatCount(tasksDone, 'task')} done, ${formatInteger(forwardsPerSecond)} forward passes a second`
      progress({ fraction: null, label: isConnected ? working : 'Waiting for the queue server' })
    },
  })
}
