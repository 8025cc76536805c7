/**
 * What the user has changed and the engine has not stored yet. A write that fails, as on a full disk or while
 * the engine starts again, is tried until it works. A browser also keeps it for the next page, should this one close.
 */
import { ref } from 'vue'
import type { Input, MethodName, Output } from '#shared/api'
import { messageOf } from '#shared/errors'
import { api, onConnection } from '../bridge'
import { shelf } from './browser-storage'
import { oneAtATime } from './one-at-a-time'

const RETRY_MS = 2000

interface Write<Name extends MethodName = MethodName> {
  method: Name
  input: Input<Name>
  /** False drops it. */
  isWanted?(): boolean
  onStored?(answer: Output<Name>): void
}

const writes = new Map<string, Write>()
const leftOver = shelf<Write>('localStorage', 'outbox')
let retryTimer: number | undefined

/** Why something is not stored. */
export const outboxFault = ref<string | null>(null)

async function send(write: Write): Promise<void> {
  if (write.isWanted?.() === false) return
  const answer = await api[write.method](write.input as never)
  write.onStored?.(answer)
}

/** Resolves once every write so far has been tried. */
export const flushOutbox = oneAtATime(async () => {
  let fault: string | null = null
  for (const key of [...writes.keys()]) {
    const write = writes.get(key)!
    try {
      await send(write)
      leftOver?.delete(key)
      if (writes.get(key) === write) writes.delete(key)
    } catch (error) {
      fault ??= messageOf(error)
      leftOver?.set(key, write)
    }
  }
  outboxFault.value = fault
  clearTimeout(retryTimer)
  if (fault) retryTimer = window.setTimeout(flushOutbox, RETRY_MS)
})

/** A write takes the place of one with the same key that is still waiting. */
export function keep<Name extends MethodName>(key: string, write: Write<Name>): void {
  writes.set(key, write as Write)
  void flushOutbox()
}

/** Stores what an earlier page could not. What fails again waits for the next. */
export async function sendLeftOvers(): Promise<void> {
  for (const [key, { method, input }] of leftOver?.entries() ?? [])
    await send({ method, input: { ...input, isOpen: false } as typeof input }).then(
      () => leftOver!.delete(key),
      () => {},
    )
}

onConnection((state) => state === 'restored' && flushOutbox())
window.addEventListener('beforeunload', (event) => {
  if (outboxFault.value) event.preventDefault()
  // The page will be gone before their turn comes.
  else for (const write of writes.values()) void send(write)
})
