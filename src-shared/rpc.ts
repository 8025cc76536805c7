// Calls and events between a page and the engine, as JSON text over any channel.
import { createBirpc, type BirpcReturn } from 'birpc'
import { z } from 'zod'
import type { EngineEvent } from './api'
import type { Channel } from './channel'
import { isUserError, messageOf, UserError } from './errors'

export const MAX_MESSAGE_BYTES = 128 * 2 ** 20

/** The engine checks each method's input against that method's schema. */
export interface EngineSide {
  call(method: string, input: unknown): Promise<unknown>
}

export interface PageSide {
  event(event: EngineEvent): void
}

const failureSchema = z.object({ isUserError: z.boolean(), message: z.string() })

/** A page may only ask for a call. It is never called, so it has nothing to answer. */
const fromPageSchema = z.strictObject({
  t: z.literal('q'),
  i: z.string().max(64),
  m: z.literal('call'),
  a: z.tuple([z.string().max(64), z.unknown()]),
})

/** Answers a page's calls. A message that is not a call is dropped, and `onRefused` hears of it. */
export function acceptPage(engine: EngineSide, channel: Channel, onRefused: () => void): PageSide {
  return createBirpc<PageSide, EngineSide>(engine, {
    post: (text) => channel.send(text),
    on: (listener) => channel.onMessage(listener),
    eventNames: ['event'],
    serialize: (message) => JSON.stringify(message.e ? { ...message, e: describe(message.e) } : message),
    deserialize: (text) => fromPageSchema.parse(JSON.parse(z.string().max(MAX_MESSAGE_BYTES).parse(text))),
    onGeneralError: (_error, method) => {
      if (method === undefined) onRefused()
      return true
    },
  })
}

export function connectEngine(page: PageSide, channel: Channel): BirpcReturn<EngineSide, PageSide> {
  return createBirpc<EngineSide, PageSide>(page, {
    post: (text) => channel.send(text),
    on: (listener) => channel.onMessage(listener),
    timeout: -1,
    serialize: (message) => JSON.stringify(message),
    deserialize: (text) => {
      const message = JSON.parse(text)
      return message.e ? { ...message, e: revive(message.e) } : message
    },
  })
}

function describe(error: unknown): z.infer<typeof failureSchema> {
  return { isUserError: isUserError(error), message: messageOf(error) }
}

function revive(failure: unknown): Error {
  const { isUserError, message } = failureSchema.parse(failure)
  return isUserError ? new UserError(message) : new Error(message)
}
