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

export function withdraw(message: string): void {
  toasts.filter((shown) => shown.message === message).forEach(dismiss)
}

export function toast(message: string, options: Omit<Toast, 'message'> = {}): void {
  const shown = { message, ...options }
  withdraw(message)
  toasts.splice(0, toasts.length, ...toasts.slice(1 - MOST_SHOWN), shown)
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
