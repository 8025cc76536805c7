import fc from 'fast-check'
import { Redis } from 'ioredis'
import { expect, test } from 'vitest'
import { seeded, soupOf, unlessRefused } from '#test/fuzz'
import { parseQueueAddress } from './address'

// A lazy client opens no socket.
const optionsOf = (href) => new Redis(href, { lazyConnect: true }).options

test('a typed password reaches the client whole or is refused, and stays out of messages', async () => {
  const passwords = soupOf([...'a7%#/?@: é', '%25', '%ff'], 5).map((middle) => `secret${middle}z`)
  let accepted = 0
  await fc.assert(
    fc.asyncProperty(passwords, async (password) => {
      const parsed = await unlessRefused(() => parseQueueAddress(` valkey://:${password}@localhost:7000/2\n`))
      if (!parsed) return
      accepted++
      expect(parsed.address).toBe('redis://localhost:7000/2')
      const expected = { host: 'localhost', port: 7000, db: 2, password: decodeURIComponent(password) }
      expect(optionsOf(parsed.href)).toMatchObject(expected)
    }),
    seeded(300),
  )
  expect(accepted).toBeGreaterThan(30)
})

test.for(['localhost:6379', 'http://localhost', 'redis://localhost/x', 'redis://:50%@localhost', ''])(
  '"%s" is refused',
  (text) => expect(() => parseQueueAddress(text)).toThrow(/queue address/),
)
