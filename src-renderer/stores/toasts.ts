import { shallowReactive } from 'vue'
import { messageOf } from '#shared/errors'
import type { Tone } from '../components/tone'

export interface Toast {
  message: string
  tone?: Tone
  action?: { title: string; run: () => unknown }
}

const MOST_SHOWN = 3

export const toasts = shallowReactive<Toast[]>([])

export function dismiss(shown: Toast): void {
  if (toasts.includes(shown)) toasts.splice(toasts.indexOf(shown), 1)
}

export function toast(message: string, options: Omit<Toast, 'message'> = {}): void {
  const shown = { message, ...options }
  const others = toasts.filter((other) => other.message !== message)
  toasts.splice(0, toasts.length, ...others.slice(1 - MOST_SHOWN), shown)
  setTimeout(() => dismiss(shown), shown.tone === 'danger' || shown.action ? 12_000 : 4_000)
}

export function toastError(error: unknown): void {
  toast(messageOf(error), { tone: 'danger' })
}

/** Gives the result of some work, or shows its error and gives undefined. */
export async function attempt<Result>(work: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await work()
  } catch (error) {
    toastError(error)
    return undefined
  }
}
