import { Redis } from 'ioredis'
import { messageOf, UserError } from '#shared/errors'
import { parseQueueAddress } from './address'

export interface Connection {
  redis: Redis
  /** The address without its password, for messages. */
  address: string
}

const connectTimeoutMs = 5_000
const retryEveryMs = 500

/** Fails at once where no server answers. Once connected, it reconnects whenever the server comes back. */
export async function connect(url: string): Promise<Connection> {
  const { href, address } = parseQueueAddress(url)
  const redis = new Redis(href, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => retryEveryMs,
    disconnectTimeout: 0,
  })
  let timer: NodeJS.Timeout | undefined
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(
        () => reject(new Error(`no answer in ${connectTimeoutMs / 1000} s`)),
        connectTimeoutMs,
      )
      // It stays on, and so also takes the errors of later attempts to reconnect.
      redis.on('error', reject)
      redis
        .connect()
        .then(() => redis.ping())
        .then(resolve, reject)
    })
  } catch (error) {
    redis.disconnect()
    const cause = error instanceof AggregateError ? error.errors[0] : error
    throw new UserError(`Cannot use the queue server at ${address}: ${messageOf(cause).replace(/\.$/, '')}.`)
  } finally {
    clearTimeout(timer)
  }
  return { redis, address }
}
