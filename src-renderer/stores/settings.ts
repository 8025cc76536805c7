/** What the window remembers between starts. The engine keeps it, so a browser and the desktop app agree. */
import { effectScope, ref, watch, type Ref } from 'vue'
import type { Setting } from '#shared/api/workspace'
import { api } from '../bridge'
import { keep } from './outbox'

let stored: Record<string, unknown> = {}
const refs = new Map<string, Ref<unknown>>()
// A setting outlives the component that first asked for it.
const scope = effectScope(true)

export async function loadSettings(): Promise<void> {
  stored = await api.getSettings({})
}

/** A ref that survives a restart. All callers with one key share it. Its value must be plain JSON. */
export function useSetting<Value>(key: string, initial: Value): Ref<Value> {
  if (!refs.has(key)) {
    const setting = ref<unknown>(stored[key] ?? initial)
    const save = (): void =>
      keep(`setting ${key}`, { method: 'setSetting', input: { key, value: setting.value as Setting } })
    scope.run(() => watch(setting, save, { deep: true }))
    refs.set(key, setting)
  }
  return refs.get(key) as Ref<Value>
}
