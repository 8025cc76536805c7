/** Who is working: each worker signs in every second, by the server's clock. */
import type { Redis } from 'ioredis'
import { z } from 'zod'
import { clusterWorkerSchema, type ClusterWorker } from '#shared/api/truth'
import { queueName } from './protocol'

export const signInEveryMs = 1_000
const absentAfterSeconds = 5
const key = `${queueName}:roster`
const entrySchema = z.object({ worker: clusterWorkerSchema, seenAt: z.number() })

async function now(redis: Redis): Promise<number> {
  return Number((await redis.time())[0])
}

export async function signIn(redis: Redis, id: string, worker: ClusterWorker): Promise<void> {
  await redis.hset(key, id, JSON.stringify({ worker, seenAt: await now(redis) }))
}

export async function signOut(redis: Redis, id: string): Promise<void> {
  await redis.hdel(key, id)
}

export async function listWorkers(redis: Redis): Promise<ClusterWorker[]> {
  const [time, entries] = await Promise.all([now(redis), redis.hgetall(key)])
  const present: ClusterWorker[] = []
  for (const [id, text] of Object.entries(entries)) {
    const { worker, seenAt } = entrySchema.parse(JSON.parse(text))
    if (time - seenAt <= absentAfterSeconds) present.push(worker)
    else await signOut(redis, id)
  }
  return present.sort((a, b) => a.name.localeCompare(b.name))
}
