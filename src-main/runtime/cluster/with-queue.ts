import type { Watcher } from '../jobs'
import type { Services } from '../services'

/** Does `work` with its tasks going to the cluster at `url`, or to this machine where there is none. */
export async function withQueue<Result>(
  services: Services,
  url: string | undefined,
  { progress }: Pick<Watcher, 'progress'>,
  work: (services: Services) => Result | Promise<Result>,
): Promise<Result> {
  if (url === undefined) return work(services)
  const { Cluster } = await import('./cluster')
  const runner = await Cluster.connect(url, services.pool, (label) => progress({ fraction: null, label }))
  try {
    return await work({ ...services, runner })
  } finally {
    await runner.close()
  }
}
