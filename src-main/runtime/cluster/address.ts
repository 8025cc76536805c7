import { UserError } from '#shared/errors'

export interface QueueAddress {
  /** What the Redis client takes. */
  href: string
  /** Without the password, for messages. */
  address: string
}

export function parseQueueAddress(text: string): QueueAddress {
  const url = URL.parse(text.trim().replace(/^valkey/i, 'redis'))
  if (
    !url?.hostname ||
    !['redis:', 'rediss:'].includes(url.protocol) ||
    !/^\/?\d*$/.test(url.pathname) ||
    url.search ||
    url.hash
  )
    throw new UserError(
      'A queue address looks like redis://HOST:6379, or rediss://:PASSWORD@HOST:6379/0 with TLS. In a password, write / ? and # as %2F, %3F and %23.',
    )
  try {
    decodeURIComponent(`${url.username}:${url.password}`)
  } catch {
    throw new UserError("In a queue address's password, write % as %25.")
  }
  return { href: url.href, address: `${url.protocol}//${url.host}${url.pathname}` }
}
