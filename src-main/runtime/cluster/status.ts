import type { ClusterStatus } from '#shared/api/truth'
import { connect } from './connection'
import { listWorkers } from './roster'

export async function clusterStatus(url: string): Promise<ClusterStatus> {
  const { redis, address } = await connect(url)
  try {
    return { address, workers: await listWorkers(redis) }
  } finally {
    redis.disconnect()
  }
}
